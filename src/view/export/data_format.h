/* The forms that the tables of `report` and `diff` can take. */
#pragma once

enum data_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV
};
