#include "read/ctf/plan.h"

#include "base/bytes.h"
#include "base/units.h"

enum {
	MAX_STEPS = 1 << 22,
	MAX_FIELDS_COMPILED = 1 << 26,
	NO_RUN = -1,
	NO_SLOT = -1,
};

/** No file is so long, and sums of a few such sizes cannot wrap. */
#define HUGE_BITS (UINT64_C(1) << 60)

struct compiler {
	struct tml_ctf_plans *plans;
	bool appends, heeds_roles;
	const char *name; // of the field at hand
	ptrdiff_t run;	  // the step that is still growing
	// All that is known of the position: it is `offset` more than a multiple of `modulus`.
	uint64_t modulus, offset;
	bool is_too_big, is_short_of_memory;
};

static bool has_failed(const struct compiler *c)
{
	return c->is_too_big || c->is_short_of_memory;
}

/** Returns the index of the new step, which is no use if the compiler has failed. */
static size_t emit(struct compiler *c, struct tml_ctf_step step)
{
	size_t index = c->plans->steps.count;
	step.name = c->name;
	c->is_too_big |= index >= MAX_STEPS;
	if (!has_failed(c) && !tml_vec_push(&c->plans->steps, step))
		c->is_short_of_memory = true;
	return index;
}

/** Makes step @p index say that the next step to come is so far from @p origin. */
static void point_here(struct compiler *c, size_t index, size_t origin)
{
	if (!has_failed(c))
		c->plans->steps.data[index].amount = c->plans->steps.count - origin;
}

static uint64_t known_alignment(const struct compiler *c)
{
	uint64_t bits = c->modulus | c->offset;
	return bits & -bits;
}

/** Ends the run: the position is now known only to be a multiple of @p alignment. */
static void lose_position(struct compiler *c, uint64_t alignment)
{
	c->run = NO_RUN;
	c->modulus = alignment;
	c->offset = 0;
}

/** Adds @p bits to the run, and returns where in it they start. */
static uint64_t extend_run(struct compiler *c, uint64_t bits)
{
	if (c->run == NO_RUN)
		c->run = (ptrdiff_t)emit(c, (struct tml_ctf_step){ .code = TML_CTF_RUN });
	if (has_failed(c))
		return 0;
	uint64_t *size = &c->plans->steps.data[c->run].amount, start = *size;
	*size = TML_MIN(start + bits, HUGE_BITS);
	c->offset = (c->offset + bits) & (c->modulus - 1);
	return start;
}

static void align(struct compiler *c, uint64_t alignment)
{
	if (alignment > c->modulus) {
		emit(c, (struct tml_ctf_step){ .code = TML_CTF_ALIGN, .amount = alignment });
		lose_position(c, alignment);
	} else if (c->offset & (alignment - 1)) {
		extend_run(c, -c->offset & (alignment - 1));
	}
}

static struct tml_ctf_step step_for(const struct compiler *c, enum tml_ctf_step_code code,
				    const struct tml_ctf_type *type, int32_t slot, uint64_t amount)
{
	return (struct tml_ctf_step){ .code = code,
				      .appends = c->appends,
				      .big_endian = type->big_endian,
				      .is_signed = type->type.kind == TML_TYPE_SINT,
				      .spare_bits = (uint8_t)(64 - type->type.bits),
				      .roles = c->heeds_roles ? type->roles : 0,
				      .target = type->type.target,
				      .slot = slot,
				      .mask = type->type.kind == TML_TYPE_SINT || !type->type.bits
						      ? UINT64_MAX
						      : tml_low_bits(type->type.bits),
				      .amount = amount,
				      .type = type };
}

static uint64_t times(uint64_t count, uint64_t bits)
{
	return count > HUGE_BITS / TML_MAX(bits, 1) ? HUGE_BITS : count * bits;
}

static uint64_t round_up(uint64_t bits, uint64_t alignment)
{
	return (bits + alignment - 1) & ~(alignment - 1);
}

static bool has_plain_chars(const struct tml_ctf_type *type)
{
	return type->sizing == TML_CTF_STATIC &&
	       (type->type.kind == TML_TYPE_BLOB || type->encoding == TML_CTF_UTF8);
}

static uint64_t plain_stride(const struct tml_ctf_type *element);

/** The size of a type that is whole bytes throughout and needs no look inside; else 0. */
static uint64_t plain_size(const struct tml_ctf_type *type)
{
	if (type->sizing != TML_CTF_STATIC || type->type.target || type->roles)
		return 0;
	uint64_t size = 0;
	switch (type->type.kind) {
	case TML_TYPE_TEXT:
	case TML_TYPE_BLOB:
		return has_plain_chars(type) ? times(type->type.length, 8) : 0;
	case TML_TYPE_STRUCT:
		for (size_t i = 0; i < type->type.member_count; i++) {
			const struct tml_ctf_type *member =
				tml_ctf_type_of(type->type.members[i].type);
			uint64_t member_size = plain_size(member);
			if (!member_size)
				return 0;
			size = TML_MIN(round_up(size, member->alignment) + member_size, HUGE_BITS);
		}
		return size;
	case TML_TYPE_ARRAY:
		return times(type->type.length, plain_stride(tml_ctf_type_of(type->type.element)));
	case TML_TYPE_VARIANT:
	case TML_TYPE_OPTIONAL:
		return 0;
	default:
		return type->type.bits % 8 ? 0 : type->type.bits;
	}
}

/** The size of plain elements that have no padding between them; else 0. */
static uint64_t plain_stride(const struct tml_ctf_type *element)
{
	uint64_t size = plain_size(element);
	return size % element->alignment ? 0 : size;
}

static void compile_field(struct compiler *c, const struct tml_ctf_type *type, int32_t slot);

static void compile_number(struct compiler *c, const struct tml_ctf_type *type, int32_t slot)
{
	if (type->sizing == TML_CTF_TERMINATED) {
		emit(c, step_for(c, TML_CTF_VARINT, type, slot, 0));
		lose_position(c, 8);
		return;
	}
	bool starts_on_byte = known_alignment(c) >= 8;
	uint64_t start = extend_run(c, type->type.bits);
	if (!starts_on_byte || type->type.bits % 8)
		emit(c, step_for(c, TML_CTF_ORDER, type, NO_SLOT, start));

	bool is_word = starts_on_byte && !type->mirrored && type->type.kind != TML_TYPE_REAL;
	struct tml_ctf_step step =
		step_for(c, is_word ? TML_CTF_WORD : TML_CTF_NUMBER, type, slot, start);
	if (step.appends || step.roles || step.target || slot != NO_SLOT)
		emit(c, step);
}

static void compile_bytes(struct compiler *c, const struct tml_ctf_type *type, int32_t slot)
{
	if (!has_plain_chars(type)) {
		emit(c, step_for(c, TML_CTF_STRING, type, slot, 0));
		lose_position(c, 8);
		return;
	}
	uint64_t start = extend_run(c, times(type->type.length, 8));
	if (c->heeds_roles && tml_ctf_has_role(type, TML_CTF_ROLE_UUID))
		emit(c, step_for(c, TML_CTF_UUID, type, NO_SLOT, start));
	if (c->appends || slot != NO_SLOT)
		emit(c, step_for(c, TML_CTF_CHARS, type, slot, start));
}

/** Compiles a plan that another calls at @p alignment. Returns the alignment that it leaves. */
static uint64_t compile_inner(struct compiler *c, const struct tml_type *type, uint64_t alignment)
{
	lose_position(c, alignment);
	compile_field(c, tml_ctf_type_of(type), NO_SLOT);
	emit(c, (struct tml_ctf_step){ .code = TML_CTF_END });
	return known_alignment(c);
}

static void compile_array(struct compiler *c, const struct tml_ctf_type *type)
{
	const struct tml_ctf_type *element = tml_ctf_type_of(type->type.element);
	uint64_t before = known_alignment(c);
	uint64_t stride = c->appends || before < 8 ? 0 : plain_stride(element);
	if (stride && type->sizing == TML_CTF_STATIC) {
		extend_run(c, times(type->type.length, stride));
	} else if (stride) {
		emit(c, step_for(c, TML_CTF_SKIP, type, NO_SLOT, stride));
		lose_position(c, TML_MIN(before, stride & -stride));
	} else {
		size_t array = emit(c, step_for(c, TML_CTF_ARRAY, type, NO_SLOT, 0));
		uint64_t after = compile_inner(c, &element->type, 1);
		point_here(c, array, array);
		lose_position(c, TML_MIN(before, after));
	}
}

static void compile_optional(struct compiler *c, const struct tml_ctf_type *type)
{
	uint64_t before = known_alignment(c);
	size_t optional = emit(c, step_for(c, TML_CTF_OPTIONAL, type, NO_SLOT, 0));
	uint64_t after = compile_inner(c, type->type.element, before);
	point_here(c, optional, optional);
	lose_position(c, TML_MIN(before, after));
}

static void compile_variant(struct compiler *c, const struct tml_ctf_type *type)
{
	uint64_t before = known_alignment(c), after = before;
	size_t variant = emit(c, step_for(c, TML_CTF_VARIANT, type, NO_SLOT, 0));
	for (size_t i = 0; i < type->type.member_count; i++)
		emit(c, (struct tml_ctf_step){ .code = TML_CTF_OPTION });
	for (size_t i = 0; i < type->type.member_count; i++) {
		point_here(c, variant + 1 + i, variant);
		uint64_t after_option = compile_inner(c, type->type.members[i].type, before);
		after = TML_MIN(after, after_option);
	}
	point_here(c, variant, variant);
	lose_position(c, after);
}

static void compile_member(struct compiler *c, const struct tml_member *member, int32_t slot)
{
	const char *outer_name = c->name;
	c->name = member->name;
	compile_field(c, tml_ctf_type_of(member->type), slot);
	c->name = outer_name;
}

static void compile_field(struct compiler *c, const struct tml_ctf_type *type, int32_t slot)
{
	c->is_too_big |= ++c->plans->fields_compiled > MAX_FIELDS_COMPILED;
	if (has_failed(c))
		return;
	align(c, type->alignment);
	switch (type->type.kind) {
	case TML_TYPE_TEXT:
	case TML_TYPE_BLOB:
		compile_bytes(c, type, slot);
		break;
	case TML_TYPE_STRUCT:
		for (size_t i = 0; i < type->type.member_count; i++)
			compile_member(c, &type->type.members[i], NO_SLOT);
		break;
	case TML_TYPE_ARRAY:
		compile_array(c, type);
		break;
	case TML_TYPE_OPTIONAL:
		compile_optional(c, type);
		break;
	case TML_TYPE_VARIANT:
		compile_variant(c, type);
		break;
	default:
		compile_number(c, type, slot);
	}
}

static int32_t slot_of(const struct tml_ctf_plan_spec *spec, enum tml_scope scope, size_t index)
{
	for (size_t i = 0; i < spec->pick_count; i++) {
		if (spec->picks[i].field.scope == scope && spec->picks[i].field.index == index)
			return (int32_t)spec->picks[i].slot;
	}
	return NO_SLOT;
}

static void compile_part(struct compiler *c, const struct tml_ctf_plan_spec *spec,
			 const struct tml_ctf_plan_part *part)
{
	const struct tml_type *fields = &part->fields->type;
	c->heeds_roles = part->heeds_roles;
	align(c, part->fields->alignment);
	for (size_t i = 0; i < fields->member_count; i++) {
		c->appends = part->appends && !tml_ctf_type_of(fields->members[i].type)->roles;
		compile_member(c, &fields->members[i], slot_of(spec, part->scope, i));
	}
}

struct tml_error *tml_ctf_plan_compile(struct tml_ctf_plans *plans, const char *path,
				       const struct tml_ctf_plan_spec *spec, uint32_t *ret)
{
	struct compiler c = { .plans = plans };
	lose_position(&c, spec->starts_on_byte ? 8 : 1);
	*ret = (uint32_t)plans->steps.count;
	for (size_t i = 0; i < spec->part_count; i++) {
		if (spec->parts[i].fields)
			compile_part(&c, spec, &spec->parts[i]);
	}
	emit(&c, (struct tml_ctf_step){ .code = TML_CTF_END });
	if (c.is_too_big)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: its event classes, each with the common context, exceed the "
			"limit of %s fields; record fewer kinds of event",
			path, tml_count_label(MAX_STEPS).text);
	return c.is_short_of_memory ? tml_error_nomem() : NULL;
}

bool tml_ctf_plan_flatten(const struct tml_ctf_step *plan, struct tml_ctf_flat_plan *ret)
{
	uint64_t bits = plan->code == TML_CTF_RUN ? (plan++)->amount : 0;
	*ret = (struct tml_ctf_flat_plan){ bits / 8, .reads = plan };
	for (; (plan->code == TML_CTF_WORD || plan->code == TML_CTF_CHARS) && !plan->target; plan++)
		ret->appended_count += plan->appends ? 1 + (plan->code == TML_CTF_CHARS) : 0;
	ret->end = plan;
	return plan->code == TML_CTF_END && bits % 8 == 0;
}
