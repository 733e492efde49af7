#include "profile/identify/walk.h"

#include "profile/identify/grammar.h"
#include "profile/identify/scopes.h"
#include "profile/identify/tree_memory.h"

// Parts follow TypeScript's syntax tree. Most comments here say where tree-sitter's differs.

struct level {
	TSNode node;
	enum tml_node_kind kind;
	bool is_assigned;   // a pattern that declares nothing
	const void *opened; // the id of a child whose scope is open already
};

struct walk {
	const struct tml_parsed *parsed;
	uint8_t *kinds;
	TSNode root;
	TSTreeCursor cursor;
	TML_VEC(struct level) levels; // from the root to the cursor
	struct tml_scopes scopes;
	uint32_t next_body; // no `{` or `=>` lies between the cursor and this offset in the source
	bool has_harmless_error;
};

static enum tml_node_kind kind_of(const struct walk *walk, TSNode node)
{
	if (ts_node_is_null(node) || ts_node_symbol(node) == (TSSymbol)-1)
		return TML_NODE_OTHER;
	return walk->kinds[ts_node_symbol(node)];
}

/** What lies @p steps above the cursor, or else the root. */
static struct level *above(const struct walk *walk, size_t steps)
{
	size_t last = walk->levels.count - 1;
	return &walk->levels.data[last - TML_MIN(steps, last)];
}

static bool is_field(TSNode node, TSNode parent, const char *field)
{
	return tml_node_field(parent, field).id == node.id;
}

static bool reads(const struct walk *walk, TSNode node, const char *text)
{
	return tml_text_is(tml_node_text(walk->parsed, node), text);
}

/** The keyword @p word among the children of @p node that start before @p limit, or a null node. */
static TSNode find_keyword(TSNode node, const char *word, TSNode limit)
{
	TSNode found = { 0 };
	TSTreeCursor cursor = ts_tree_cursor_new(node);
	for (bool more = ts_tree_cursor_goto_first_child(&cursor); more && !found.id;
	     more = ts_tree_cursor_goto_next_sibling(&cursor)) {
		TSNode child = ts_tree_cursor_current_node(&cursor);
		if (child.id == limit.id)
			break;
		if (!ts_node_is_named(child) && tml_node_is(child, word))
			found = child;
	}
	ts_tree_cursor_delete(&cursor);
	return found;
}

static bool has_modifier(TSNode member, const char *word)
{
	return !ts_node_is_null(find_keyword(member, word, tml_node_field(member, "name")));
}

static void open_scope(struct walk *walk, TSNode first, TSNode last, struct tml_code_scope scope)
{
	scope.begin = ts_node_start_byte(first);
	scope.end = ts_node_end_byte(last);
	tml_scopes_open(&walk->scopes, scope);
}

static void open_statement(struct walk *walk, TSNode node, const char *word, enum tml_naming naming)
{
	open_scope(walk, node, node, (struct tml_code_scope){ .word = word, .naming = naming });
}

static void add_head(struct walk *walk, TSNode head, TSNode name)
{
	if (!ts_node_is_null(head))
		tml_structure_add_head(walk->scopes.structure, tml_node_begin(walk->parsed, head),
				       tml_node_text(walk->parsed, name));
}

/** Opens the value at the cursor under the name of what it initialises. */
static void open_value(struct walk *walk, const char *word, bool is_code)
{
	struct tml_code_scope scope = { .word = word,
					.naming = TML_NAMING_KEYED,
					.is_code = is_code };
	const struct level *holder = above(walk, 1);
	if (holder->kind == TML_NODE_VARIABLE || holder->kind == TML_NODE_FIELD)
		scope.key = tml_node_field(holder->node, "name");
	else if (holder->kind == TML_NODE_PAIR || holder->kind == TML_NODE_PAIR_PATTERN)
		scope.key = tml_node_field(holder->node, "key");
	else if (holder->kind == TML_NODE_COMPUTED_KEY)
		scope.key = holder->node;
	scope.is_static = holder->kind == TML_NODE_FIELD && has_modifier(holder->node, "static");
	open_scope(walk, above(walk, 0)->node, above(walk, 0)->node, scope);
}

/** Opens @p node if it is a declaration. It starts with its modifiers, at @p first. */
static bool open_declaration(struct walk *walk, TSNode first, TSNode node)
{
	struct tml_code_scope scope = { .key = tml_node_field(node, "name"), .is_code = true };
	switch (kind_of(walk, node)) {
	case TML_NODE_FUNCTION:
	case TML_NODE_FUNCTION_EXPRESSION:
		scope.word = "function";
		scope.naming = TML_NAMING_KEYED;
		break;
	case TML_NODE_CLASS:
	case TML_NODE_CLASS_EXPRESSION:
		scope.word = "class";
		scope.naming = TML_NAMING_UNIQUE;
		break;
	case TML_NODE_NAMESPACE:
		if (tml_node_is(scope.key, "string"))
			return false;
		scope.word = "namespace";
		scope.naming = TML_NAMING_NAMESPACE;
		scope.is_code = false;
		break;
	default:
		return false;
	}
	scope.name = ts_node_is_null(scope.key) ? "default" : NULL;
	open_scope(walk, first, node, scope);
	return true;
}

/** `export` is a modifier, and `export default function () {}` is no expression. */
static void open_export(struct walk *walk, struct level *export)
{
	TSNode node = tml_node_field(export->node, "declaration");
	if (ts_node_is_null(node))
		node = tml_node_field(export->node, "value");
	if (open_declaration(walk, export->node, node))
		export->opened = node.id;
}

static void open_method(struct walk *walk, TSNode first, TSNode method)
{
	struct tml_code_scope scope = {
		.word = "method",
		.naming = TML_NAMING_KEYED,
		.is_code = true,
		.is_static = has_modifier(method, "static"),
		.key = tml_node_field(method, "name"),
	};
	if (has_modifier(method, "get")) {
		scope.word = "get";
	} else if (has_modifier(method, "set")) {
		scope.word = "set";
	} else if (above(walk, 1)->kind == TML_NODE_CLASS_BODY &&
		   (reads(walk, scope.key, "constructor") ||
		    reads(walk, scope.key, "'constructor'") ||
		    reads(walk, scope.key, "\"constructor\""))) {
		scope.name = "constructor";
		scope.word = scope.is_static ? "method" : "constructor";
		scope.naming = scope.is_static ? TML_NAMING_KEYED : TML_NAMING_UNIQUE;
	}
	open_scope(walk, first, method, scope);
}

/** A method's decorators are its elder siblings, but belong to it. */
static void open_decorated_method(struct walk *walk, TSNode decorator)
{
	TSTreeCursor ahead = ts_tree_cursor_copy(&walk->cursor);
	TSNode node = decorator;
	while ((kind_of(walk, node) == TML_NODE_DECORATOR || ts_node_is_extra(node)) &&
	       ts_tree_cursor_goto_next_sibling(&ahead))
		node = ts_tree_cursor_current_node(&ahead);
	ts_tree_cursor_delete(&ahead);
	above(walk, 1)->opened = node.id;
	if (kind_of(walk, node) == TML_NODE_METHOD)
		open_method(walk, decorator, node);
}

/** The name of the variable that is @p steps above the cursor, not counting lists of arguments. */
static TSNode variable_above(const struct walk *walk, size_t steps)
{
	for (size_t i = 1; i <= steps && i < walk->levels.count; i++)
		steps += above(walk, i)->kind == TML_NODE_ARGUMENTS;
	const struct level *level = above(walk, steps);
	return level->kind == TML_NODE_VARIABLE ? tml_node_field(level->node, "name")
						: (TSNode){ 0 };
}

/** If the cursor's function is one that TypeScript's compiler emits, its name; otherwise NULL. */
static const char *helper_name(const struct walk *walk)
{
	static const char helpers[][21] = {
		"__assign",
		"__asyncDelegator",
		"__asyncGenerator",
		"__asyncValues",
		"__await",
		"__awaiter",
		"__decorate",
		"__esDecorate",
		"__extends",
		"__makeTemplateObject",
		"__metadata",
		"__param",
		"__propKey",
		"__read",
		"__rest",
		"__runInitializers",
		"__setFunctionName",
		"__spreadArray",
		"__values",
	};
	TSNode name = variable_above(walk, 2);
	for (size_t i = 0; !ts_node_is_null(name) && i < TML_COUNT(helpers); i++) {
		if (reads(walk, name, helpers[i]))
			return helpers[i];
	}
	return reads(walk, variable_above(walk, 4), "__extends") ? "__extends" : NULL;
}

/** Whether the cursor is a function at @p depth with just these parameters. */
static bool is_wrapper(const struct walk *walk, size_t depth, const char *parameters)
{
	if (walk->levels.count != depth + 1)
		return false;
	struct tml_text text =
		tml_node_text(walk->parsed, tml_node_field(above(walk, 0)->node, "parameters"));
	for (size_t i = 0; i < text.size; i++) {
		if ((unsigned char)text.data[i] > ' ' &&
		    (!*parameters || text.data[i] != *parameters++))
			return false;
	}
	return !*parameters;
}

static void open_function_expression(struct walk *walk, TSNode node)
{
	struct tml_code_scope helper = {
		.word = "functionExpression",
		.naming = TML_NAMING_KEYED,
		.is_code = true,
		.name = helper_name(walk),
	};
	if (is_wrapper(walk, 5, "(module,exports,require,__dirname,__filename,jest)"))
		tml_scopes_close(&walk->scopes, UINT32_MAX); // Jest wraps it in an object too
	else if (helper.name)
		open_scope(walk, node, node, helper);
	else if (!is_wrapper(walk, 3, "(exports,require,module,__filename,__dirname)"))
		open_value(walk, "functionExpression", true);
}

/** Opens what a node is to its parent, whatever it is itself. */
static void open_branch(struct walk *walk, TSNode node, const struct level *parent)
{
	const char *word = NULL;
	if (parent->kind == TML_NODE_IF && is_field(node, parent->node, "consequence"))
		word = "then";
	else if (parent->kind == TML_NODE_ELSE)
		word = "else";
	else if (parent->kind == TML_NODE_TRY && above(walk, 0)->kind == TML_NODE_BLOCK)
		word = "try";
	else if (parent->kind == TML_NODE_FINALLY)
		word = "finally";
	if (word)
		open_statement(walk, node, word, TML_NAMING_PLAIN);
}

static void open_construct(struct walk *walk, struct level *level, const struct level *parent)
{
	TSNode node = level->node;
	struct tml_code_scope scope = { 0 };
	switch (level->kind) {
	case TML_NODE_EXPORT:
		open_export(walk, level);
		break;
	case TML_NODE_FUNCTION:
	case TML_NODE_CLASS:
	case TML_NODE_NAMESPACE:
		open_declaration(walk, node, node);
		break;
	case TML_NODE_FUNCTION_EXPRESSION:
		open_function_expression(walk, node);
		break;
	case TML_NODE_ARROW:
		open_value(walk, "functionExpression", true);
		break;
	case TML_NODE_CLASS_EXPRESSION:
		open_value(walk, "classExpression", true);
		break;
	case TML_NODE_OBJECT:
	case TML_NODE_OBJECT_PATTERN:
		// What is assigned to counts as an object literal.
		if (level->kind == TML_NODE_OBJECT || level->is_assigned)
			open_value(walk, "obj", false);
		break;
	case TML_NODE_METHOD:
		open_method(walk, node, node);
		break;
	case TML_NODE_DECORATOR:
		if (parent->kind == TML_NODE_CLASS_BODY && !parent->opened)
			open_decorated_method(walk, node);
		break;
	case TML_NODE_STATIC_BLOCK:
		scope.word = "static";
		scope.naming = TML_NAMING_NUMBERED;
		scope.is_code = true;
		break;
	case TML_NODE_CASE:
		scope.word = "case";
		scope.naming = TML_NAMING_HASHED;
		scope.key = tml_node_field(node, "value");
		scope.name = ts_node_is_null(scope.key) ? "default" : NULL;
		break;
	case TML_NODE_BLOCK:
		if (parent->kind == TML_NODE_PROGRAM || parent->kind == TML_NODE_BLOCK)
			open_statement(walk, node, "block", TML_NAMING_NUMBERED);
		if (parent->kind == TML_NODE_DECLARE)
			open_statement(walk, node, "namespace:global", TML_NAMING_NUMBERED);
		break;
	case TML_NODE_CATCH:
		open_statement(walk, node, "catch", TML_NAMING_PLAIN);
		break;
	case TML_NODE_IF:
		open_statement(walk, node, "if", TML_NAMING_NUMBERED);
		break;
	case TML_NODE_FOR:
		open_statement(walk, node, "for", TML_NAMING_NUMBERED);
		break;
	case TML_NODE_WHILE:
		open_statement(walk, node, "while", TML_NAMING_NUMBERED);
		break;
	case TML_NODE_TRY:
		open_statement(walk, node, "try", TML_NAMING_NUMBERED);
		break;
	case TML_NODE_SWITCH:
		open_statement(walk, node, "switch", TML_NAMING_NUMBERED);
		break;
	default:
		break;
	}
	if (scope.word)
		open_scope(walk, node, node, scope);
}

/** The name that V8 is sure to record for @p function, or a null node. */
static TSNode recorded_name(const struct walk *walk, TSNode function)
{
	TSNode name = tml_node_field(function, "name");
	bool is_plain = tml_node_is(name, "identifier") || tml_node_is(name, "property_identifier");
	return is_plain && !reads(walk, name, "constructor") ? name : (TSNode){ 0 };
}

/** Notes where V8 would place the function at @p level, or the default constructor of a class. */
static void add_heads(struct walk *walk, const struct level *level)
{
	TSNode node = level->node, none = { 0 };
	switch (level->kind) {
	case TML_NODE_ARROW:
		add_head(walk, node, none);
		// Where types are stripped, `<T>(x) => x` starts at its parenthesis.
		add_head(walk, tml_node_field(node, "parameters"), none);
		break;
	case TML_NODE_FUNCTION:
	case TML_NODE_FUNCTION_EXPRESSION:
	case TML_NODE_METHOD:
		add_head(walk, tml_node_field(node, "parameters"), recorded_name(walk, node));
		break;
	case TML_NODE_CLASS:
	case TML_NODE_CLASS_EXPRESSION:
		add_head(walk, find_keyword(node, "class", none), none);
		break;
	default:
		break;
	}
}

static bool is_assigned(const struct level *level, const struct level *parent)
{
	if (level->kind != TML_NODE_OBJECT_PATTERN && level->kind != TML_NODE_PAIR_PATTERN &&
	    level->kind != TML_NODE_PATTERN)
		return false;
	return parent->is_assigned || parent->kind == TML_NODE_ASSIGNMENT ||
	       (parent->kind == TML_NODE_FOR && !tml_node_field(parent->node, "kind").id);
}

static void note_error(struct walk *walk, TSNode node)
{
	struct tml_structure *structure = walk->scopes.structure;
	if (!structure->has_error)
		structure->error_offset = tml_node_begin(walk->parsed, node);
	structure->has_error = true;
}

static void visit(struct walk *walk)
{
	struct level *level = above(walk, 0), *parent = above(walk, 1);
	TSNode node = level->node;
	tml_scopes_close(&walk->scopes, ts_node_start_byte(node));
	if (ts_node_symbol(node) == (TSSymbol)-1) {
		note_error(walk, node);
		open_statement(walk, node, "error", TML_NAMING_BROKEN);
		return;
	}
	level->is_assigned = is_assigned(level, parent);
	add_heads(walk, level);
	open_branch(walk, node, parent);
	if (parent->opened == node.id)
		parent->opened = NULL;
	else if (parent->kind != TML_NODE_ARGUMENTS ||
		 !reads(walk, tml_node_field(above(walk, 2)->node, "function"), "__awaiter"))
		open_construct(walk, level, parent);
}

/** Every function and class has a brace or an arrow. Most nodes have neither. */
static bool may_hold_function(struct walk *walk, TSNode node)
{
	const char *text = walk->parsed->source.data;
	uint32_t end = tml_node_end(walk->parsed, node);
	uint32_t at = TML_MAX(walk->next_body, tml_node_begin(walk->parsed, node));
	while (at < end && text[at] != '{' && (text[at] != '>' || !at || text[at - 1] != '='))
		at++;
	walk->next_body = at;
	return at < end;
}

/** Visits the node at the cursor, and moves to its first child. False if none is of interest. */
static bool descend(struct walk *walk)
{
	TSNode node = ts_tree_cursor_current_node(&walk->cursor);
	if (ts_node_is_missing(node) || (!ts_node_child_count(node) && ts_node_has_error(node)))
		note_error(walk, node);
	// The grammar lacks `<in T>` and `<out T>`, and no function can be in there.
	if (kind_of(walk, node) == TML_NODE_TYPE_PARAMETERS) {
		walk->has_harmless_error |= ts_node_has_error(node);
		return false;
	}
	if (!ts_node_child_count(node))
		return false;
	if (!tml_vec_push(&walk->levels,
			  (struct level){ .node = node, .kind = kind_of(walk, node) })) {
		walk->scopes.structure->failed = true;
		return false;
	}
	visit(walk);
	bool descends = (may_hold_function(walk, node) || ts_node_has_error(node)) &&
			ts_tree_cursor_goto_first_child(&walk->cursor);
	walk->levels.count -= !descends;
	return descends;
}

static void walk_all(void *context)
{
	struct walk *walk = context;
	struct tml_structure *structure = walk->scopes.structure;
	walk->cursor = ts_tree_cursor_new(walk->root);
	while (!structure->failed &&
	       structure->parts.data[structure->parts.count - 1].depth <= TML_STRUCTURE_MAX_DEPTH) {
		if (descend(walk))
			continue;
		for (; walk->levels.count && !ts_tree_cursor_goto_next_sibling(&walk->cursor);
		     walk->levels.count--)
			ts_tree_cursor_goto_parent(&walk->cursor);
		if (!walk->levels.count)
			break;
	}
	ts_tree_cursor_delete(&walk->cursor);
}

void tml_walk_syntax(const TSTree *tree, const struct tml_parsed *parsed, struct tml_structure *ret)
{
	struct walk walk = {
		.parsed = parsed,
		.kinds = tml_node_kinds(ts_tree_language(tree)),
		.root = ts_tree_root_node(tree),
		.scopes = { .parsed = parsed, .structure = ret },
	};
	tml_structure_add(ret, (struct tml_part){ .end = UINT32_MAX }, tml_text_of(TML_ROOT_PART));
	if (!walk.kinds || !tml_tree_memory_run(walk_all, &walk))
		ret->failed = true;
	// A token that is missing may be one that the tree hides.
	ret->has_error |= ts_node_has_error(walk.root) && !walk.has_harmless_error;
	free(walk.kinds);
	tml_vec_deinit(&walk.levels);
	tml_scopes_deinit(&walk.scopes);
}
