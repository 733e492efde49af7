#include "symbols/die.h"

#include <dwarf.h>

enum {
	MAX_REFERENCES = 16 // in a row; only a cycle has more
};

static Dwarf_Die follow(Dwarf_Die die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;
	for (int i = 0;
	     i < MAX_REFERENCES && dwarf_formref_die(dwarf_attr(&die, name, &attribute), &next);
	     i++)
		die = next;
	return die;
}

Dwarf_Die tml_die_origin(Dwarf_Die die)
{
	return follow(die, DW_AT_abstract_origin);
}

const char *tml_die_linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
	return name ? name
		    : dwarf_formstring(
			      dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

/** Replaces @p scope with its child that is @p die or holds it. Entries lie in preorder. */
static bool descend(Dwarf_Die *scope, const Dwarf_Die *die)
{
	if (dwarf_child(scope, scope) != 0)
		return false;
	Dwarf_Die next;
	while (dwarf_siblingof(scope, &next) == 0 && next.addr <= die->addr)
		*scope = next;
	return true;
}

static bool has_scoped_names(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);
	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11 && language != DW_LANG_Go;
}

void tml_die_put_name(Dwarf_Die die, struct tml_buf *buf)
{
	die = follow(tml_die_origin(die), DW_AT_specification);
	Dwarf_Die scope;
	if (dwarf_diecu(&die, &scope, NULL, NULL) && has_scoped_names(&scope)) {
		while (descend(&scope, &die) && scope.addr != die.addr) {
			int tag = dwarf_tag(&scope);
			const char *name = dwarf_diename(&scope);
			if (!name)
				name = tag == DW_TAG_namespace ? "(anonymous namespace)"
							       : "{unnamed}";
			if (tag != DW_TAG_lexical_block)
				tml_buf_printf(buf, "%s::", name);
		}
	}
	const char *name = dwarf_diename(&die);
	tml_buf_puts(buf, name ? name : "{unnamed}");
}

uint32_t tml_die_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
		       ? (uint32_t)value
		       : 0;
}

// dwarf_decl_file() takes file 0 for none, though from DWARF 5 on it is the unit's main file.
struct tml_source_file tml_die_file(Dwarf_Die *die, unsigned name)
{
	struct tml_source_file file = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	Dwarf_Die unit;
	Dwarf_Half version;
	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) == 0 &&
	    dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) &&
	    (index || version >= 5) && dwarf_getsrcfiles(&unit, &file.table, NULL) == 0)
		file.name = dwarf_filesrc(file.table, index, NULL, NULL);
	return file;
}

/** Adds the parts of @p path to those in @p buf, each of which ends with a slash. */
static void walk(struct tml_buf *buf, const char *path)
{
	if (path[0] == '/') {
		buf->size = 0;
		tml_buf_putc(buf, '/');
	}
	for (size_t size; *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		if (size == 2 && memcmp(path, "..", 2) == 0 && buf->size > 1 &&
		    !tml_has_suffix(tml_buf_string(buf), "../")) {
			const char *slash = memrchr(buf->data, '/', buf->size - 1);
			buf->size = slash ? (size_t)(slash + 1 - buf->data) : 0;
		} else if (size > 1 || (size && path[0] != '.')) {
			tml_buf_put(buf, path, size);
			tml_buf_putc(buf, '/');
		}
	}
}

void tml_source_file_path(struct tml_source_file file, struct tml_buf *buf)
{
	buf->size = 0;
	const char *const *folders;
	size_t count;
	if (dwarf_getsrcdirs(file.table, &folders, &count) == 0 && count && folders[0]) {
		// A reproducible build has a relative folder, which libdw may have put in already.
		const char *rest = tml_after_prefix(file.name, folders[0]);
		if (!rest || rest[0] != '/')
			walk(buf, folders[0]);
	}
	walk(buf, file.name);
	buf->size -= buf->size > 1;
}
