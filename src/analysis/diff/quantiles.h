/* The values that chance exceeds with a given small probability, which must be below 1%. */
#pragma once

/* Of the standard normal distribution, to within 0.0005. */
double normal_quantile(double tail);

/* Of Student's t distribution. The degrees of freedom are at least 1, and need not be whole. */
double student_quantile(double tail, double freedom);
