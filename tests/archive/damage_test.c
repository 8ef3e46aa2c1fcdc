/* An archive is untrusted, and nothing in it may be written anywhere. */
#include <fcntl.h>

#include "base/file.h"
#include "support/test.h"
#include "tar/tarball.h"
#include "tar/tarball_writer.h"

#define REPORT "TMPDIR=$PWD/tmp perch report -F sym -i "

static void make_archive(struct recording *r, const char *name)
{
	save_one_sample(r);
	run("mkdir -p tmp && perch archive -o %s && rm app", name);
}

static void assert_nothing_written(void)
{
	assert_string_equal(run("ls -A tmp; test ! -e .debug -a ! -e evil").out, "");
}

/* `members` is Python that adds to the tar file `t` through add(name, type, target). */
static void assert_members_refused(const char *members, const char *message)
{
	run("python3 -c \"import tarfile as T\n"
	    "t = T.open('bad.tar', 'w'); t.add('perf.data')\n"
	    "def add(name, kind=T.REGTYPE, to=''):\n"
	    " i = T.TarInfo(name); i.type = kind; i.linkname = to; t.addfile(i)\n"
	    "%s; t.close()\"",
	    members);
	assert_refused(REPORT "bad.tar", message);
	assert_notice("bad.tar: ");
	assert_nothing_written();
}

TEST(archive_with_a_way_out_is_refused)
{
	make_archive(r, "a.tar");
	assert_members_refused("add('../evil')", "the path ../evil leads outside");
	assert_members_refused("add('../a' + chr(10) + 'b')", "the path ../a?b leads outside");
	assert_members_refused("add('a/../../evil')", "leads outside");
	assert_members_refused("add('$PWD/evil')", "leads outside");
	assert_members_refused("add('.debug/l', T.SYMTYPE, '/etc')",
			       "the link .debug/l leads outside");
	assert_members_refused("add('.debug/l', T.SYMTYPE, '../..')", "leads outside");
	assert_members_refused("add('l', T.LNKTYPE, '../evil')", "leads outside");
	assert_members_refused("add('a', T.SYMTYPE, '.'); add('b', T.SYMTYPE, 'a/..')",
			       "leads outside");
	assert_members_refused("add('a', T.SYMTYPE, '.'); add('a-'); add('a/b', T.SYMTYPE, '..')",
			       "passes through a link");
	assert_members_refused("add('l', T.LNKTYPE, 'none')", "which it lacks");
	assert_members_refused("add('p', T.FIFOTYPE)", "a device or a pipe");
	assert_members_refused("add('./perf.data')", "has perf.data twice");
}

TEST(archive_that_is_cut_or_changed_anywhere_is_refused)
{
	static const char *const names[] = { "a.tar.zst", "a.tar.gz", "a.tar.xz" };
	u64 seed = 1;

	array_each (name, names) {
		recording_deinit(r);
		make_archive(r, *name);

		u64 size = strtoull(run("stat -c %%s %s", *name).out, NULL, 10);
		for (int i = 0; i < 4; i++) {
			u64 at = i ? 16 + random_below(&seed, size - 16) : size - 2;

			run("head -c %1$" PRIu64 " %2$s >cut && { cat cut; tail -c +%3$" PRIu64
			    " %2$s | head -c 1 | LC_ALL=C tr '\\0-\\377' '\\200-\\377\\0-\\177'; "
			    "tail -c +%4$" PRIu64 " %2$s; } >changed",
			    at, *name, at + 1, at + 2);
			assert_refused(REPORT "cut", "cut: the archive is damaged");
			assert_refused(REPORT "changed", "changed: ");
		}
	}
	assert_nothing_written();
}

TEST(archive_of_something_else_is_named_as_such)
{
	make_archive(r, "a.tar");
	run("zstd -q perf.data && tar cf other.tar perf.data.zst && head -c 3000 a.tar >cut.tar && "
	    "zstd -q <a.tar | zstd -q >nested");
	assert_refused(REPORT "perf.data.zst", "must be decompressed first");
	assert_refused("zstd -q <a.tar | perch report -i /dev/stdin", "be piped to -i -");
	assert_refused("{ echo BZh9; seq 99; } >a.bz2 && " REPORT "a.bz2", "does not read bzip2");
	assert_refused(REPORT "nested", "not a tar archive");
	assert_refused(REPORT "other.tar", "an archive with no perf.data in it");
	assert_refused(REPORT "cut.tar", "the archive is damaged");
}

TEST(archive_that_is_a_bomb_is_refused_before_it_is_unpacked)
{
	run("mkdir tmp && truncate -s 20G perf.data && tar --sparse -cf sparse.tar perf.data && "
	    "tar -cf - perf.data | head -c 1000000 | zstd -q >zeroes.tar.zst");
	assert_refused("ulimit -f 1000; " REPORT "sparse.tar", "unpacks to more than 258 MB");
	assert_refused("ulimit -f 1000; " REPORT "zeroes.tar.zst", "unpacks to more than 256 MB");
}

TEST(archive_that_shrinks_like_a_bomb_is_padded_to_the_limit)
{
	static u8 zeroes[1 << 20];
	const u64 plain_size = 300 * sizeof(zeroes);
	AUTO_CLOSE int fd = creat("a.tar.zst", 0600);
	struct tarball_writer *writer;
	u64 size;

	assert_null(tarball_writer_open(&writer, fd, &(struct tar_options){ TAR_ZSTD }));
	assert_null(tarball_writer_add(writer, &(struct tar_entry){ "zeroes", 1, plain_size }));
	for (u64 done = 0; done < plain_size; done += sizeof(zeroes))
		assert_null(tarball_writer_append(writer, (struct span){ zeroes, sizeof(zeroes) }));
	assert_null(tarball_writer_close(writer, NULL, &size));
	assert_in_range(tarball_size_limit(size), plain_size, plain_size + 64 * sizeof(zeroes));
	run("zstd -tq a.tar.zst");
}

/* The output is larger than the pipe, so perch is still at work when the first byte arrives. */
TEST(archive_has_no_named_files_while_it_is_read)
{
	start_app(r);
	for (int i = 0; i < 5000; i++)
		add_app_sample(r, "leaf", 1);
	save(r);
	run("mkdir tmp && perch archive");
	assert_string_equal(run("TMPDIR=$PWD/tmp perch script -i perf.data.tar.zst | "
				"{ head -c 1 >first; ls -A tmp; cat >rest; }")
				    .out,
			    "");
}

TEST(archive_that_cannot_be_written_leaves_nothing)
{
	save_one_sample(r);
	assert_refused("perch archive -o /dev/full", "No space left");
	assert_refused("mkdir out; trap '' XFSZ; ulimit -f 1; perch archive -o out/a.tar",
		       "File too large");
	assert_string_equal(run("ls -A out").out, "");
}

TEST(archive_is_replaced_only_by_another)
{
	make_archive(r, "a.tar.zst");
	run("cp a.tar.zst copy");
	assert_refused("perch report --html a.tar.zst", "a.tar.zst is an archive");
	assert_refused("perch export --format folded -o a.tar.zst", "a.tar.zst is an archive");
	assert_refused("perch archive a.tar.zst -o ./a.tar.zst", "is the recording");
	run("cmp a.tar.zst copy && perch archive -o a.tar.zst && "
	    "perch export -o a.pb.gz && perch export -o a.pb.gz");
}

TEST(archive_needs_no_descriptor_for_each_binary)
{
	make_archive(r, "a.tar");
	run("printf '\\177ELF' >0 && truncate -s 1M 0 && for i in $(seq 40); do cp 0 $i; done && "
	    "tar rf a.tar $(seq 40) && cp a.tar b.tar");
	assert_contains(run("ulimit -n 64; perch diff a.tar b.tar").rows, "leaf");
}
