/** The input is a script. It is parsed as JavaScript, abridged around its middle, and as TSX. */
#include "fuzz/fuzz.h"
#include "profile/identify/lines.h"
#include "profile/identify/syntax.h"

static void check_parts(const struct tml_structure *structure, const struct tml_lines *lines)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 1; i < structure->parts.count; i++) {
		const struct tml_part *part = &structure->parts.data[i];
		if (part->parent >= i || part->begin < part[-1].begin || part->begin > part->end ||
		    part->end > lines->text.size)
			abort();
		uint32_t offset;
		if (!tml_lines_offset(lines, tml_lines_position(lines, part->begin), &offset))
			abort();
		const struct tml_part *found = tml_structure_find(structure, part->begin);
		if (found->begin != part->begin ||
		    !tml_structure_identifier(structure, found, &arena))
			abort();
	}
}

static void try_as(const char *path, const struct tml_lines *lines)
{
	uint32_t middle = lines->text.size / 2;
	TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_syntax_parse(&(struct tml_document){ path, lines->text },
						 &(struct tml_offsets){ &middle, 1 }, &structure);
	if (!err)
		check_parts(&structure, lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_lines_deinit) struct tml_lines lines = { 0 };
	if (tml_lines_init(&lines, (struct tml_text){ (const char *)data, size }))
		abort();
	try_as("a.js", &lines);
	try_as("a.tsx", &lines);
	return 0;
}
