/** The words of --help that belong to no command or flag. The man pages have them too. */
#pragma once

/** Text that is shown with the flags of some groups. */
struct tml_passage {
	unsigned groups;
	const char *text;
};

extern const char tml_help_summary[];

/** The titles above flags, and the notes below them. A zeroed one follows the last. */
extern const struct tml_passage tml_help_sections[], tml_help_notes[];
