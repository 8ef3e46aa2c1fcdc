/* The program of docs/advise.md. REORDERED and SPLIT give it the two better layouts. */
#include <stdio.h>
#include <stdlib.h>

enum {
	ORDERS = 1 << 15,
	ROUNDS = 5000
};

#if !defined(REORDERED) && !defined(SPLIT)
struct order {
	long id;
	char customer[120];
	long price;
	char address[184];
	int quantity;
	char notes[244];
	char is_live;
};
#elif defined(REORDERED)
struct order {
	long id;
	char customer[120];
	char address[184];
	char notes[244];
	long price;
	int quantity;
	char is_live;
};
#else
struct order {
	long id, price;
	int quantity;
	char is_live;
	struct order_text *text;
};
#endif

/* Visits every order once, and not in the order of memory. */
__attribute__((noinline)) static long sum_orders(const struct order *orders)
{
	long sum = 0;

	for (unsigned i = 0; i < ORDERS; i++) {
		const struct order *order = &orders[i * (2 * i + 1) % ORDERS];

		if (order->is_live)
			sum += order->price * order->quantity;
	}
	return sum;
}

int main(void)
{
	struct order *orders = calloc(ORDERS, sizeof(*orders));
	long total = 0;

	for (int i = 0; orders && i < ORDERS; i++) {
		orders[i].id = i;
		orders[i].price = orders[i].quantity = i % 100;
		orders[i].is_live = 1;
	}
	for (int round = 0; orders && round < ROUNDS; round++) {
		orders[round % ORDERS].quantity++;
		total += sum_orders(orders);
	}
	printf("%ld\n", total);
	free(orders);
	return 0;
}
