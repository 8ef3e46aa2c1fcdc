/* The threads of each member, in a type's layout. */
#include "support/threads.h"
#include "web/browser.h"

TEST(web_shows_the_threads_and_the_sharing_of_members)
{
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP });
	save(r);
	run("perch report --html p.html && " BROWSE
	    "'p.html#view=types&member=2' print '#members' print '#member-threads'");
	assert_contains(last_result().rows, "false sharing with consumed");
	assert_contains(last_result().rows, "first (101) writes");
	assert_contains(last_result().rows,
			": false sharing with produced · second (102) writes\n");
}
