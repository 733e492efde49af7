#include <errno.h>
#include <limits.h>

#include "sql/access.h"
#include "sql/tokens.h"
#include "sql/values.h"

static bool is_arithmetic_sign(struct tml_token token)
{
	return token.kind == TML_TOKEN_SIGN &&
	       (token.text.size == 2 || strchr("+-*/%&|~", *token.text.data));
}

static bool is_wide_literal(struct tml_token token, uint64_t *ret)
{
	char digits[32] = "", *end;
	if (token.kind != TML_TOKEN_NUMBER || token.text.size >= sizeof(digits))
		return false;
	memcpy(digits, token.text.data, token.text.size);
	errno = 0;
	*ret = strtoull(digits, &end, sqlite3_strnicmp(digits, "0x", 2) == 0 ? 16 : 10);
	return !errno && !*end && *ret > INT64_MAX;
}

/** What a statement says that bears on its wide literals. */
struct literals {
	struct tml_text first_unsigned; // that is not the argument of signed()
	bool has_signed, calls_unsigned;
};

/**
 * SQLite would take a wide literal for a real or a negative number, which equals no wide value. So
 * it becomes such a value too, unless it is an operand of arithmetic, as a mask is.
 */
static struct literals put_with_wide_literals(struct tml_buf *buf, struct tml_text text)
{
	const char *copied = text.data;
	struct literals found = { 0 };
	struct tml_token callee = { 0 }, before = { 0 }, token = tml_token_take(&text);
	while (token.kind != TML_TOKEN_END) {
		struct tml_token after = tml_token_take(&text);
		uint64_t wide;
		bool is_wide = is_wide_literal(token, &wide);
		bool is_operand = is_arithmetic_sign(before) || is_arithmetic_sign(after);
		if (is_wide && !is_operand) {
			tml_buf_put(buf, copied, (size_t)(token.text.data - copied));
			tml_buf_printf(buf, "'%s'", tml_wide_text(wide).text);
			copied = token.text.data + token.text.size;
			if (!found.first_unsigned.size && !tml_token_is(callee, "signed"))
				found.first_unsigned = token.text;
		}
		found.has_signed |= (is_wide && is_operand) || tml_token_is(token, "signed");
		found.calls_unsigned |= tml_token_is(token, "unsigned");
		callee = before;
		before = token;
		token = after;
	}
	tml_buf_put(buf, copied, (size_t)(text.data - copied));
	return found;
}

/** As in `signed(at) & 0xFF00000000000000 = 0xFF00000000000000`, which is never true. */
static void warn_of_mixed_signs(const struct tml_sql *sql, struct literals found)
{
	struct tml_text literal = found.first_unsigned;
	if (literal.size && found.has_signed && !found.calls_unsigned)
		tml_warn(
			&sql->source->options.monitor,
			"%.*s is unsigned, and above every result of signed() or of a mask; if the "
			"query compares it with one, write signed(%.*s)",
			(int)literal.size, literal.data, (int)literal.size, literal.data);
}

static bool has_outer_limit(struct tml_text text)
{
	size_t depth = 0;
	for (struct tml_token token; (token = tml_token_take(&text)).kind != TML_TOKEN_END;) {
		depth += tml_token_is(token, "(");
		depth -= tml_token_is(token, ")");
		if (!depth && tml_token_is(token, "limit"))
			return true;
	}
	return false;
}

static bool is_arithmetic_opcode(const char *opcode)
{
	static const char *const opcodes[] = { "Add",	    "Subtract",	  "Multiply", "Divide",
					       "Remainder", "BitAnd",	  "BitOr",    "BitNot",
					       "ShiftLeft", "ShiftRight", "Cast" };
	for (size_t i = 0; i < TML_COUNT(opcodes); i++) {
		if (strcmp(opcode, opcodes[i]) == 0)
			return true;
	}
	return false;
}

/**
 * Only its program tells whether a statement asks a virtual table for rowids, as it does to merge
 * the sides of an OR or to finish a RIGHT JOIN.
 */
static struct tml_error *study_program(struct tml_sql *sql, const char *explain)
{
	enum {
		OPCODE = 1,
		P1
	};
	struct tml_sql_statement *statement = &sql->statement;
	TML_AUTO(tml_sql_drop_handle) sqlite3_stmt *program = NULL;
	if (sqlite3_prepare_v2(sql->db, explain, -1, &program, NULL))
		return tml_sql_explain_failure(sql);
	TML_AUTO(tml_map_deinit) struct tml_map virtual_cursors = { 0 };
	int code;
	while ((code = sqlite3_step(program)) == SQLITE_ROW) {
		const char *opcode = tml_sql_text(sqlite3_column_value(program, OPCODE)).data;
		uint64_t cursor = (uint64_t)sqlite3_column_int64(program, P1);
		if (strcmp(opcode, "VOpen") == 0 && !tml_map_set(&virtual_cursors, cursor, 1))
			return tml_error_nomem();
		if (strcmp(opcode, "Rowid") == 0 && tml_map_get(&virtual_cursors, cursor))
			statement->numbers_rows = true;
		statement->has_outer_join |= strcmp(opcode, "NullRow") == 0;
		statement->computes |= is_arithmetic_opcode(opcode);
	}
	return code == SQLITE_DONE ? NULL : tml_sql_failure(sql, sql->db);
}

/** Finds the next statement that is not empty. It ends at a `;`, as there are no triggers. */
static struct tml_text find_statement(struct tml_sql_statement *statement)
{
	struct tml_sql_script *script = statement->script;
	if (!script->size)
		script->size = strlen(script->text);
	struct tml_text rest = { script->text + script->offset, script->size - script->offset };
	struct tml_token token;
	do {
		token = tml_token_take(&rest);
	} while (tml_token_is(token, ";"));
	const char *start = token.text.data, *end = start;
	for (; token.kind != TML_TOKEN_END && !tml_token_is(token, ";");
	     token = tml_token_take(&rest))
		end = token.text.data + token.text.size;
	statement->start = (size_t)(start - script->text);
	statement->end = (size_t)(end - script->text);
	script->offset = (size_t)(rest.data - script->text);
	return (struct tml_text){ start, (size_t)(end - start) };
}

struct tml_error *tml_sql_statement_begin(struct tml_sql *sql, struct tml_sql_script *script)
{
	static const char explain[] = "EXPLAIN ";
	struct tml_sql_statement *statement = &sql->statement;
	tml_sql_statement_end(sql);
	statement->script = script;
	script->is_blamed = false;
	struct tml_text typed = find_statement(statement);
	if (!typed.size)
		return NULL;
	// First as it was typed, so that an error's place is right.
	if (sqlite3_prepare_v2(sql->db, typed.data, (int)TML_MIN(typed.size, INT_MAX),
			       &statement->handle, NULL))
		return tml_sql_explain_failure(sql);
	script->has_limit = has_outer_limit(typed);
	if (sqlite3_stmt_isexplain(statement->handle))
		return NULL;
	if (sqlite3_bind_parameter_count(statement->handle))
		return tml_sql_blame(script, statement->start,
				     tml_error_new(TML_ERROR_QUERY,
						   "nothing gives a value to a parameter such as ? "
						   "or :name; write the value itself"));
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	tml_buf_puts(&buf, explain);
	warn_of_mixed_signs(sql, put_with_wide_literals(&buf, typed));
	const char *text = tml_buf_string(&buf);
	TML_TRY(tml_buf_check(&buf));
	TML_TRY(study_program(sql, text));
	sqlite3_finalize(TML_TAKE(statement->handle));
	if (sqlite3_prepare_v2(sql->db, text + strlen(explain), -1, &statement->handle, NULL))
		return tml_sql_explain_failure(sql);
	return NULL;
}

struct tml_error *tml_sql_statement_step(struct tml_sql *sql, bool *ret_has_row)
{
	struct tml_sql_statement *statement = &sql->statement;
	int code = sqlite3_step(statement->handle);
	*ret_has_row = code == SQLITE_ROW;
	if (code != SQLITE_ROW && code != SQLITE_DONE)
		return tml_sql_explain_failure(sql);
	if (statement->wide_column && statement->computes && !statement->minds_wide) {
		statement->minds_wide = true;
		tml_warn(&sql->source->options.monitor,
			 "%s has values of 2^63 or more, on which SQL's arithmetic is not exact; "
			 "if the query computes with them, write signed(%s)",
			 statement->wide_column, statement->wide_column);
	}
	return NULL;
}

void tml_sql_statement_end(struct tml_sql *sql)
{
	struct tml_sql_statement *statement = &sql->statement;
	sqlite3_finalize(statement->handle);
	tml_vec_each(access, &statement->accesses)
		tml_sql_access_destroy(*access);
	tml_vec_deinit(&statement->accesses);
	*statement = (struct tml_sql_statement){ .amount_kind = TML_COLUMN_AMOUNT };
	tml_error_destroy(TML_TAKE(sql->error));
}
