#include "analysis/diff/quantiles.h"

#include <math.h>

/* This is formula 26.2.23 of Abramowitz and Stegun's Handbook of Mathematical Functions. */
double normal_quantile(double tail)
{
	double t = sqrt(-2 * log(tail));

	return t - (2.515517 + t * (0.802853 + t * 0.010328)) /
			   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/*
 * The tail beyond t is the density at t, times t / freedom, times this hypergeometric series. Its
 * argument is freedom / (freedom + t * t).
 */
static double tail_series(double x, double freedom)
{
	double sum = 0, term = 1;

	for (int n = 0; term > 1e-9; n++) {
		sum += term;
		term *= x * (freedom + 1 + 2 * n) / (freedom + 2 + 2 * n);
	}
	return sum;
}

/*
 * The logarithm of the tail is concave and nearly straight in that of t, so Newton's method takes a
 * few steps there. The slope is -freedom / tail_series().
 */
double student_quantile(double tail, double freedom)
{
	int sign;
	double log_scale = lgamma_r((freedom + 1) / 2, &sign) - lgamma_r(freedom / 2, &sign) -
			   log(M_PI * freedom) / 2;
	double t = normal_quantile(tail), step;

	do {
		double x = freedom / (freedom + t * t), run = tail_series(x, freedom) / freedom;

		step = (log_scale + (freedom + 1) / 2 * log(x) + log(t * run / tail)) * run;
		t *= exp(step);
	} while (fabs(step) > 1e-4);
	return t;
}
