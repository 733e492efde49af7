#include "model/condition.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

#include "base/decimal.h"
#include "model/number.h"
#include "model/request.h"

#define OPERATOR_CHARACTERS "=!<>~"

static struct tml_text trim(const char *start, const char *end)
{
	while (start < end && *start == ' ')
		start++;
	while (start < end && end[-1] == ' ')
		end--;
	return (struct tml_text){ start, (size_t)(end - start) };
}

static struct tml_text unquote(struct tml_text text)
{
	if (text.size >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
	    text.data[text.size - 1] == text.data[0])
		return (struct tml_text){ text.data + 1, text.size - 2 };
	return text;
}

static bool find_operator(struct tml_text typed, enum tml_operator *ret)
{
	static const struct {
		const char *name;
		enum tml_operator op;
	} operators[] = {
		{ "=", TML_OP_EQUAL },		{ "==", TML_OP_EQUAL },
		{ "!=", TML_OP_NOT_EQUAL },	{ "<", TML_OP_LESS },
		{ "<=", TML_OP_LESS_EQUAL },	{ ">", TML_OP_GREATER },
		{ ">=", TML_OP_GREATER_EQUAL }, { "~", TML_OP_GLOB },
	};
	for (size_t i = 0; i < TML_COUNT(operators); i++) {
		if (tml_text_is(typed, operators[i].name)) {
			*ret = operators[i].op;
			return true;
		}
	}
	return false;
}

struct tml_error *tml_condition_parse(const char *typed, struct tml_arena *arena,
				      struct tml_condition *ret)
{
	*ret = (struct tml_condition){ 0 };
	struct tml_text op = { typed + strcspn(typed, OPERATOR_CHARACTERS), 0 };
	op.size = strspn(op.data, OPERATOR_CHARACTERS);
	struct tml_text name = trim(typed, op.data);
	struct tml_text value = trim(op.data + op.size, typed + strlen(typed));
	if (!name.size || !value.size)
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is not a condition; write COLUMN OP VALUE in quotes, "
				     "such as 'duration_ns>10ms'",
				     typed);
	if (!find_operator(op, &ret->op))
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s': there is no operator %.*s; use = != < <= > >= or ~, "
				     "and a space before a value that starts with one",
				     typed, (int)op.size, op.data);

	value = unquote(value);
	ret->name = tml_arena_copy(arena, name.data, name.size);
	ret->text = tml_arena_copy(arena, value.data, value.size);
	if (!ret->name || !ret->text)
		return tml_error_nomem();
	bool is_percent =
		tml_has_suffix(ret->text, "%") &&
		(tml_has_suffix(ret->name, "percent") || tml_after_prefix(ret->name, "change_"));
	const char *digits =
		is_percent ? tml_arena_copy(arena, value.data, value.size - 1) : ret->text;
	if (!digits)
		return tml_error_nomem();
	struct tml_number number;
	ret->is_number = tml_number_parse(digits, &number);
	if (ret->is_number) {
		ret->is_integer = tml_number_to_integer(number, &ret->integer);
		ret->is_time = number.has_unit;
		ret->real = tml_number_to_real(number);
	}
	return NULL;
}

/** @p order is negative, zero or positive as the value is below, at or above the condition's. */
static bool order_holds(enum tml_operator op, int order)
{
	switch (op) {
	case TML_OP_NOT_EQUAL:
		return order != 0;
	case TML_OP_LESS:
		return order < 0;
	case TML_OP_LESS_EQUAL:
		return order <= 0;
	case TML_OP_GREATER:
		return order > 0;
	case TML_OP_GREATER_EQUAL:
		return order >= 0;
	default:
		return order == 0;
	}
}

static bool glob_holds(const struct tml_condition *condition, const char *value)
{
	return tml_glob_list_allows(&(struct tml_glob_list){ &condition->text, 1 }, value);
}

bool tml_condition_holds_integer(const struct tml_condition *condition, __int128 value)
{
	if (condition->op == TML_OP_GLOB) {
		char digits[TML_DECIMAL_ROOM];
		*(value < 0 ? tml_decimal_int(digits, (int64_t)value)
			    : tml_decimal_uint(digits, (uint64_t)value)) = '\0';
		return glob_holds(condition, digits);
	}
	if (condition->is_integer)
		return order_holds(condition->op, TML_COMPARE(value, condition->integer));
	return tml_condition_holds_real(condition, (double)value);
}

bool tml_condition_holds_shown(const struct tml_condition *condition, __int128 value,
			       const char *shown)
{
	return condition->op == TML_OP_GLOB ? fnmatch(condition->text, shown, FNM_CASEFOLD) == 0
					    : tml_condition_holds_integer(condition, value);
}

bool tml_condition_holds_real(const struct tml_condition *condition, double value)
{
	if (condition->op == TML_OP_GLOB) {
		char digits[32];
		snprintf(digits, sizeof(digits), "%.15g", value);
		return glob_holds(condition, digits);
	}
	if (!condition->is_number || isnan(value))
		return condition->op == TML_OP_NOT_EQUAL;
	return order_holds(condition->op, TML_COMPARE(value, condition->real));
}

bool tml_condition_holds_text(const struct tml_condition *condition, struct tml_text value)
{
	if (condition->op != TML_OP_GLOB)
		return order_holds(condition->op,
				   tml_text_compare(value, tml_text_of(condition->text)));
	char room[1024];
	TML_AUTO_FREE char *more_room = value.size < sizeof(room) ? NULL : malloc(value.size + 1);
	char *string = value.size < sizeof(room) ? room : more_room;
	if (!string)
		return false;
	if (value.size)
		memcpy(string, value.data, value.size);
	string[value.size] = '\0';
	return glob_holds(condition, string);
}
