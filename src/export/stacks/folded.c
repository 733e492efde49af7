// Lines come out sorted without ever being held: only the callees of each frame are sorted.
#include "codec/fixed.h"
#include "export/export.h"
#include "export/stacks/outline.h"
#include "write/escape.h"

#define DECIMALS 12
#define ONE INT64_C(1000000000000)

/** What follows a caller in a line: a name and its weight, or a name and a semicolon. */
struct piece {
	uint32_t caller;
	uint32_t branch; // whose callees follow, or 0 after a weight
	struct tml_text name, tail;
};

struct writer {
	struct tml_tree tree;
	struct tml_intern names;
	uint32_t *labels;
	struct tml_outline outline;
	TML_VEC(struct piece) pieces;
	struct tml_arena texts;
};

static void writer_deinit(struct writer *writer)
{
	tml_tree_deinit(&writer->tree);
	tml_intern_deinit(&writer->names);
	free(writer->labels);
	tml_outline_deinit(&writer->outline);
	tml_vec_deinit(&writer->pieces);
	tml_arena_deinit(&writer->texts);
}

/** The format has no escapes, so whatever would split, hide or trim a name is replaced. */
static void put_name(struct tml_buf *buf, struct tml_text name)
{
	while (name.size && name.data[name.size - 1] == ' ')
		name.size--;
	tml_escape_printable(buf, name.size ? name : tml_text_of("[unknown]"));
	for (size_t i = 0; i < buf->size; i++) {
		if (buf->data[i] == ';')
			buf->data[i] = ':';
	}
}

static struct tml_error *name_functions(struct writer *writer)
{
	const struct tml_stacks *stacks = writer->tree.stacks;
	writer->labels = calloc(stacks->functions.texts.count + 1, sizeof(*writer->labels));
	if (!writer->labels)
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		name.size = 0;
		put_name(&name, tml_stacks_name(stacks, tml_stacks_function(stacks, id)->name));
		TML_TRY(tml_buf_check(&name));
		writer->labels[id] = tml_intern_add(&writer->names, tml_buf_text(&name));
		if (!writer->labels[id])
			return tml_error_nomem();
	}
	return NULL;
}

static void put_weight(struct tml_buf *buf, __int128 amount, int64_t scale)
{
	tml_buf_putc(buf, ' ');
	tml_fixed_put(buf, amount / scale * ONE + amount % scale * ONE / scale, DECIMALS);
	tml_buf_putc(buf, '\n');
}

static struct tml_error *cut_pieces(struct writer *writer)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf weight = { 0 };
	TML_AUTO_FREE bool *has_callees = calloc(writer->outline.branches.count, sizeof(bool));
	if (!has_callees)
		return tml_error_nomem();
	for (uint32_t i = (uint32_t)writer->outline.branches.count - 1; i; i--) {
		const struct tml_branch *branch = &writer->outline.branches.data[i];
		struct tml_text name = tml_intern_text(&writer->names, branch->label);
		// Readers trim a line, and skip one that starts with #, as private methods do.
		if (!branch->caller && strchr("# ", name.data[0])) {
			name.data = tml_arena_printf(&writer->texts, "\\%s", name.data);
			name.size++;
		}
		struct piece piece = { branch->caller, i, name, tml_text_of(";") };
		if (!name.data || (has_callees[i] && !tml_vec_push(&writer->pieces, piece)))
			return tml_error_nomem();
		has_callees[branch->caller] |= has_callees[i] || branch->self;
		if (!branch->self)
			continue;
		weight.size = 0;
		put_weight(&weight, branch->self, writer->tree.measure->scale);
		piece.branch = 0;
		piece.tail.data = tml_arena_copy(&writer->texts, weight.data, weight.size);
		piece.tail.size = weight.size;
		if (!piece.tail.data || !tml_vec_push(&writer->pieces, piece))
			return tml_error_nomem();
	}
	return tml_buf_check(&weight);
}

/** A NUL follows the tail. */
static uint8_t byte_at(const struct piece *piece, size_t i)
{
	return (uint8_t)(i < piece->name.size ? piece->name.data[i]
					      : piece->tail.data[i - piece->name.size]);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;
	if (a->caller != b->caller)
		return TML_COMPARE(a->caller, b->caller);
	size_t i = TML_MIN(a->name.size, b->name.size);
	int order = memcmp(a->name.data, b->name.data, i);
	if (order)
		return order;
	while (byte_at(a, i) && byte_at(a, i) == byte_at(b, i))
		i++;
	return TML_COMPARE(byte_at(a, i), byte_at(b, i));
}

static struct tml_error *write_lines(const struct writer *writer, struct tml_output *out)
{
	const struct piece *pieces = writer->pieces.data;
	// By branch: the next of its callees' pieces, and the size of the line up to them.
	struct place {
		size_t next, prefix_size;
	};
	TML_AUTO_FREE struct place *places =
		calloc(writer->outline.branches.count, sizeof(*places));
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	if (!places || !tml_buf_reserve(&line, TML_OUTPUT_CHUNK))
		return tml_error_nomem();
	for (size_t i = writer->pieces.count; i--;)
		places[pieces[i].caller].next = i;

	for (uint32_t at = 0;;) {
		size_t next = places[at].next++;
		if (next >= writer->pieces.count || pieces[next].caller != at) {
			if (!at)
				return NULL;
			at = writer->outline.branches.data[at].caller;
			continue;
		}
		const struct piece *piece = &pieces[next];
		line.size = places[at].prefix_size;
		tml_buf_put(&line, piece->name.data, piece->name.size);
		tml_buf_put(&line, piece->tail.data, piece->tail.size);
		TML_TRY(tml_buf_check(&line));
		if (piece->branch) {
			at = piece->branch;
			places[at].prefix_size = line.size;
		} else {
			tml_buf_put(&out->buf, line.data, line.size);
			TML_TRY(tml_output_drain(out));
		}
	}
}

static struct tml_error *write_folded(const struct tml_source *source,
				      const struct tml_request *request, struct tml_output *out)
{
	TML_AUTO(writer_deinit) struct writer writer = { 0 };
	TML_TRY(tml_tree_init(&writer.tree, source, request, request->measure));
	TML_TRY(name_functions(&writer));
	TML_TRY(tml_outline_init(source, &writer.tree, writer.labels, &writer.outline));
	TML_TRY(cut_pieces(&writer));
	tml_vec_sort(&writer.pieces, compare_pieces);
	return write_lines(&writer, out);
}

const struct tml_exporter tml_folded_exporter = { .name = "folded", .write = write_folded };
