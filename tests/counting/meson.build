areas += {'counting': files('hardware_counts_test.c', 'list_test.c', 'stat_test.c')}
