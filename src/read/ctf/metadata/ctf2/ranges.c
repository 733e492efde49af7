/* Sets of integer ranges: those of labels, and those that select. */
#include "read/ctf/metadata/ctf2/parser.h"

struct tml_ctf2_choice {
	struct tml_integer low, high;
	uint32_t option;
};

static struct tml_error *read_range(const struct tml_ctf2 *parser, const struct tml_json *range,
				    struct tml_ctf2_choice *ret)
{
	if (range->kind != TML_JSON_ARRAY || range->count != 2)
		return tml_ctf2_bad_value(parser, range, "a range of two integers");
	const struct tml_json *low = range->first, *high = low->next;
	TML_TRY(tml_ctf2_check(parser, low, TML_JSON_INTEGER));
	TML_TRY(tml_ctf2_check(parser, high, TML_JSON_INTEGER));
	if (tml_integer_compare(low->integer, high->integer) > 0)
		return tml_ctf_invalid(parser->draft, range->offset,
				       "a range ends before it starts");
	ret->low = low->integer;
	ret->high = high->integer;
	return NULL;
}

static struct tml_error *check_set(const struct tml_ctf2 *parser, const struct tml_json *set)
{
	if (set->kind != TML_JSON_ARRAY || !set->count)
		return tml_ctf2_bad_value(parser, set, "an array of one or more ranges");
	return NULL;
}

static bool suits(const struct tml_type *type, const struct tml_ctf2_choice *range)
{
	if (type->kind == TML_TYPE_SINT)
		return tml_integer_fits_signed(range->high);
	return !range->low.negative &&
	       (type->kind == TML_TYPE_UINT || range->high.bits < type->bits);
}

static struct tml_error *read_label(const struct tml_ctf2 *parser, const struct tml_type *type,
				    const struct tml_json *range, struct tml_ctf_draft_label *ret)
{
	struct tml_ctf2_choice bounds;
	TML_TRY(read_range(parser, range, &bounds));
	if (!suits(type, &bounds))
		return tml_ctf_invalid(parser->draft, range->offset,
				       "a range of '%s' lies outside its field", ret->name);
	ret->range = (struct tml_int_range){ bounds.low.bits, bounds.high.bits };
	return NULL;
}

struct tml_error *tml_ctf2_take_labels(const struct tml_ctf2 *parser, struct tml_json *object,
				       struct tml_ctf_node *node)
{
	bool flags = node->ctf.type.kind == TML_TYPE_BITS;
	struct tml_json *sets = NULL;
	TML_TRY(tml_ctf2_take(parser, object, flags ? "flags" : "mappings",
			      flags ? TML_CTF2_REQUIRED : TML_CTF2_OPTIONAL, TML_JSON_OBJECT,
			      &sets));
	if (!sets)
		return NULL;
	if (flags && !sets->count)
		return tml_ctf2_bad_value(parser, sets, "an object with one or more flags");
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_ctf_draft_label) labels = { 0 };
	for (const struct tml_json *set = sets->first; set; set = set->next) {
		TML_TRY(check_set(parser, set));
		uint32_t name;
		TML_TRY(tml_ctf_intern(parser->draft, tml_text_of(set->key), &name));
		struct tml_ctf_draft_label label = { .name = tml_ctf_name(parser->draft, name) };
		for (const struct tml_json *range = set->first; range; range = range->next) {
			TML_TRY(read_label(parser, &node->ctf.type, range, &label));
			if (!tml_vec_push(&labels, label))
				return tml_error_nomem();
		}
	}
	return tml_ctf_set_labels(parser->draft, node, labels.data, labels.count);
}

struct tml_error *tml_ctf2_take_choices(const struct tml_ctf2 *parser, struct tml_json *object,
					enum tml_ctf2_need need, uint32_t option,
					struct tml_ctf2_choices *choices)
{
	struct tml_json *set = NULL;
	TML_TRY(tml_ctf2_take_any(parser, object, "selector-field-ranges", need, &set));
	if (!set)
		return NULL;
	TML_TRY(check_set(parser, set));
	for (const struct tml_json *range = set->first; range; range = range->next) {
		struct tml_ctf2_choice choice = { .option = option };
		TML_TRY(read_range(parser, range, &choice));
		if (!tml_vec_push(&choices->list, choice))
			return tml_error_nomem();
	}
	return NULL;
}

static int compare_choices(const void *left, const void *right)
{
	const struct tml_ctf2_choice *a = left, *b = right;
	return tml_integer_compare(a->low, b->low);
}

struct tml_error *tml_ctf2_set_choices(const struct tml_ctf2 *parser, struct tml_ctf_node *node,
				       struct tml_ctf2_choices *choices)
{
	struct tml_type_choice *kept =
		tml_arena_array(tml_ctf_arena(parser->draft), choices->list.count, sizeof(*kept));
	if (!kept)
		return tml_error_nomem();
	node->ctf.type.choices = kept;
	node->ctf.type.choice_count = choices->list.count;
	tml_vec_sort(&choices->list, compare_choices);
	const struct tml_ctf2_choice *highest = choices->list.data;
	tml_vec_each(choice, &choices->list) {
		if (choice->option != highest->option &&
		    tml_integer_compare(choice->low, highest->high) <= 0)
			return tml_ctf_invalid(parser->draft, node->offset,
					       "the ranges of two options of a variant overlap");
		if (tml_integer_compare(choice->high, highest->high) > 0)
			highest = choice;
		node->needs_signed |= choice->low.negative;
		node->needs_unsigned |= !tml_integer_fits_signed(choice->high);
		*kept++ = (struct tml_type_choice){ { choice->low.bits, choice->high.bits },
						    choice->option };
	}
	return NULL;
}
