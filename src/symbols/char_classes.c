/**
 * The table of character classes that libiberty's Rust demangler reads. Since it is defined here,
 * the linker leaves out libiberty's own, whose licence lacks the demanglers' linking exception.
 */
#include <libiberty/safe-ctype.h>

enum {
	CONTROL = _sch_iscntrl,
	SPACE = _sch_isspace | _sch_isnvsp,
	LINE_END = _sch_isspace | _sch_isvsp,
	MARK = _sch_isprint | _sch_ispunct,
	UPPER = _sch_isprint | _sch_isidst | _sch_isupper,
	LOWER = _sch_isprint | _sch_isidst | _sch_islower,
};

// A byte beyond ASCII is in no class.
const unsigned short _sch_istable[256] = {
	['\0'] = CONTROL | _sch_isnvsp,
	[0x01 ... 0x08] = CONTROL,
	['\t'] = CONTROL | SPACE | _sch_isblank,
	['\n'] = CONTROL | LINE_END,
	['\v' ... '\f'] = CONTROL | SPACE,
	['\r'] = CONTROL | LINE_END,
	[0x0e ... 0x1f] = CONTROL,
	[' '] = _sch_isprint | SPACE | _sch_isblank,
	['!' ... '/'] = MARK,
	['0' ... '9'] = _sch_isprint | _sch_isdigit | _sch_isxdigit,
	[':' ... '@'] = MARK,
	['A' ... 'F'] = UPPER | _sch_isxdigit,
	['G' ... 'Z'] = UPPER,
	['[' ... '^'] = MARK,
	['_'] = MARK | _sch_isidst,
	['`'] = MARK,
	['a' ... 'f'] = LOWER | _sch_isxdigit,
	['g' ... 'z'] = LOWER,
	['{' ... '~'] = MARK,
	[0x7f] = CONTROL,
};
