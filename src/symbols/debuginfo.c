#include "symbols/debuginfo.h"

#include <dwarf.h>

#include "symbols/die.h"

enum {
	MAX_NESTING = 1024
};

/** The code of a function, or of one inlined call. */
struct scope {
	Dwarf_Die die;
	uint32_t caller; // the index plus one of the scope that it is inlined into, or 0

	// On first need.
	uint32_t function;
	const char *symbol; // after which that is named, if this scope has no caller
	uint32_t call_file, call_line;
};

struct tml_debuginfo_unit {
	Dwarf_Die die;
	bool is_indexed;
	TML_VEC(struct scope) scopes; // in preorder, so the greatest at an address is innermost
	struct tml_areas areas;
	struct tml_map copies;	// from a function's origin to the address of its compiled copy
	struct tml_map inlined; // from a function's origin to its id
};

static void require(struct tml_debuginfo *self, bool has_memory)
{
	self->namer->stacks->failed |= !has_memory;
}

/** Returns the start of the first range of @p die, or 0 if it has no code. */
static uint64_t add_ranges(struct tml_debuginfo *self, struct tml_areas *areas, Dwarf_Die *die,
			   size_t value)
{
	uint64_t first = 0;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!start || start >= end) // where a linker puts the code that it discards
			continue;
		require(self,
			tml_vec_push(&areas->list,
				     (struct tml_area){ start, end, .value = (uint32_t)value }));
		first = first ? first : start;
	}
	return first;
}

void tml_debuginfo_open(struct tml_debuginfo *self, const struct tml_binary *binary)
{
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &self->bias);
	// .debug_aranges would be quicker, but Clang leaves it out.
	Dwarf_Die die;
	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
		if (!tml_vec_reserve(&self->units, self->units.count + 1))
			require(self, false);
		else if (add_ranges(self, &self->unit_areas, &die, self->units.count))
			self->units.data[self->units.count++] =
				(struct tml_debuginfo_unit){ .die = die };
	}
	require(self, tml_areas_seal(&self->unit_areas));
}

/** Returns the index plus one of the new scope, or 0 if @p die has no code. */
static uint32_t add_scope(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
			  Dwarf_Die *die, uint32_t caller)
{
	if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return 0;
	if (!tml_vec_reserve(&unit->scopes, unit->scopes.count + 1)) {
		require(self, false);
		return 0;
	}
	uint64_t start = add_ranges(self, &unit->areas, die, unit->scopes.count);
	if (!start)
		return 0;
	if (!caller)
		require(self,
			tml_map_set(&unit->copies, (uintptr_t)tml_die_origin(*die).addr, start));
	unit->scopes.data[unit->scopes.count++] = (struct scope){ *die, .caller = caller };
	return (uint32_t)unit->scopes.count;
}

static void index_children(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
			   Dwarf_Die *parent, uint32_t caller, unsigned depth)
{
	Dwarf_Die die;
	if (depth > MAX_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		uint32_t scope = caller;
		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				continue;
			scope = add_scope(self, unit, &die, 0);
			break;
		case DW_TAG_inlined_subroutine:
			if (!caller || self->namer->no_inline)
				continue;
			scope = add_scope(self, unit, &die, caller);
			scope = scope ? scope : caller;
			break;
		case DW_TAG_class_type:
		case DW_TAG_lexical_block:
		case DW_TAG_module:
		case DW_TAG_namespace:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			break;
		default:
			continue;
		}
		index_children(self, unit, &die, scope, depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit)
{
	uint8_t type;
	Dwarf_Die split;
	bool is_split =
		dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
		type == DW_UT_skeleton && split.addr;
	index_children(self, unit, is_split ? &split : &unit->die, 0, 0);
	require(self, tml_areas_seal(&unit->areas));
	unit->is_indexed = true;
}

static uint32_t path_of(struct tml_debuginfo *self, struct tml_source_file file)
{
	uint32_t path = (uint32_t)tml_map_get(&self->paths, (uintptr_t)file.name);
	if (path || !file.name)
		return path;
	tml_source_file_path(file, &self->namer->text);
	path = tml_namer_take_text(self->namer);
	require(self, !path || tml_map_set(&self->paths, (uintptr_t)file.name, path));
	return path;
}

static uint32_t add_function(struct tml_debuginfo *self, Dwarf_Die origin, const char *symbol)
{
	if (symbol)
		tml_demangle(symbol, !self->namer->no_inline, &self->namer->text);
	else
		tml_die_put_name(origin, &self->namer->text);
	struct tml_function function = { tml_namer_take_text(self->namer), .module = self->module };
	function.file = path_of(self, tml_die_file(&origin, DW_AT_decl_file));
	function.line = tml_die_number(&origin, DW_AT_decl_line);
	return tml_stacks_add_function(self->namer->stacks, function);
}

/**
 * The symbol to name a function after, or NULL. An inlined call must get the name that the compiled
 * copy has, which DWARF does not give for aliases, nor for C++ that is local to its unit.
 */
static const char *symbol_of(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
			     Dwarf_Die origin)
{
	const char *symbol = tml_die_linkage_name(&origin);
	if (symbol && tml_is_mangled(symbol))
		return symbol;
	uint64_t copy = tml_map_get(&unit->copies, (uintptr_t)origin.addr);
	return copy ? tml_symtab_find(self->symtab, copy + self->bias) : NULL;
}

static void name_inlined(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
			 struct scope *scope)
{
	Dwarf_Die origin = tml_die_origin(scope->die);
	uint64_t key = (uintptr_t)origin.addr;
	scope->function = (uint32_t)tml_map_get(&unit->inlined, key);
	if (!scope->function) {
		scope->function = add_function(self, origin, symbol_of(self, unit, origin));
		require(self, scope->function && tml_map_set(&unit->inlined, key, scope->function));
	}
	scope->call_file = path_of(self, tml_die_file(&scope->die, DW_AT_call_file));
	scope->call_line = tml_die_number(&scope->die, DW_AT_call_line);
}

static void name_outermost(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
			   struct scope *scope, const char *symbol)
{
	Dwarf_Die origin = tml_die_origin(scope->die);
	scope->function =
		add_function(self, origin, symbol ? symbol : symbol_of(self, unit, origin));
	scope->symbol = symbol;
}

static struct tml_frame place_of(struct tml_debuginfo *self, struct tml_debuginfo_unit *unit,
				 uint64_t address)
{
	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	struct tml_source_file file;
	size_t index;
	int number;
	if (dwarf_lineno(line, &number) < 0 || number <= 0 ||
	    dwarf_line_file(line, &file.table, &index) < 0)
		return (struct tml_frame){ 0 };
	file.name = dwarf_filesrc(file.table, index, NULL, NULL);
	return (struct tml_frame){ .file = path_of(self, file), .line = (uint32_t)number };
}

void tml_debuginfo_describe(struct tml_debuginfo *self, uint64_t address, const char *symbol)
{
	address -= self->bias;
	const struct tml_area *area = tml_areas_first(&self->unit_areas, address);
	if (!area)
		return;
	struct tml_debuginfo_unit *unit = &self->units.data[area->value];
	if (!unit->is_indexed)
		index_unit(self, unit);
	struct tml_frame frame = place_of(self, unit, address);
	area = tml_areas_greatest(&unit->areas, address);
	if (!area) { // assembly has lines alone
		if (!symbol)
			return;
		struct tml_function function = { tml_namer_symbol(self->namer, symbol),
						 .module = self->module };
		frame.function = tml_stacks_add_function(self->namer->stacks, function);
		tml_namer_add_frame(self->namer, frame);
		return;
	}
	struct scope *scope = &unit->scopes.data[area->value];
	for (; scope->caller; scope = &unit->scopes.data[scope->caller - 1]) {
		if (!scope->function)
			name_inlined(self, unit, scope);
		frame.function = scope->function;
		tml_namer_add_frame(self->namer, frame);
		frame = (struct tml_frame){ .file = scope->call_file, .line = scope->call_line };
	}
	if (!scope->function || scope->symbol != symbol)
		name_outermost(self, unit, scope, symbol);
	frame.function = scope->function;
	tml_namer_add_frame(self->namer, frame);
}

void tml_debuginfo_deinit(struct tml_debuginfo *self)
{
	tml_vec_each(unit, &self->units) {
		tml_vec_deinit(&unit->scopes);
		tml_areas_deinit(&unit->areas);
		tml_map_deinit(&unit->copies);
		tml_map_deinit(&unit->inlined);
	}
	tml_vec_deinit(&self->units);
	tml_areas_deinit(&self->unit_areas);
	tml_map_deinit(&self->paths);
}
