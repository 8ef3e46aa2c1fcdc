/* Counts primes in two ways, one much slower than the other, for the demo to profile. */
#include <stdbool.h>
#include <stdio.h>

enum {
	LIMIT = 3000000
};

static bool is_prime(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++) {
		if (number % divisor == 0)
			return false;
	}
	return true;
}

static int count_by_division(void)
{
	int count = 0;

	for (int number = 2; number < LIMIT; number++)
		count += is_prime(number);
	return count;
}

static int count_by_sieve(void)
{
	static bool crossed_out[LIMIT];
	int count = 0;

	for (int number = 2; number < LIMIT; number++) {
		if (crossed_out[number])
			continue;
		count++;
		for (int multiple = 2 * number; multiple < LIMIT; multiple += number)
			crossed_out[multiple] = true;
	}
	return count;
}

int main(void)
{
	printf("%d primes by division\n", count_by_division());
	printf("%d primes by sieve\n", count_by_sieve());
	return 0;
}
