// Keeps Node.js busy in deep stacks, the compiler, the collector and zlib for so many seconds.
const vm = require("vm");
const zlib = require("zlib");

const grow = depth => (depth ? { left: grow(depth - 1), right: grow(depth - 1), tag: `n${depth}` } : null);
const weigh = node => (node ? node.tag.length + weigh(node.left) + weigh(node.right) : 0);
const nest = (depth, work) => (depth ? [0].map(() => nest(depth - 1, work))[0] : work());

const end = Date.now() + 1000 * Number(process.argv[2]);
for (let round = 0; Date.now() < end; round++) {
	const text = nest(round % 16, () => JSON.stringify(grow(10)));
	nest(round % 8, () => zlib.gunzipSync(zlib.gzipSync(text)));
	weigh(JSON.parse(text));
	vm.runInNewContext(`(function f${round}(n) { return n ? n + f${round}(n - 1) : 0; })(200)`);
}
