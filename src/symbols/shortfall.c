#include "symbols/shortfall.h"

#include <sys/stat.h>

#include "base/units.h"

enum {
	MAX_LISTED_MODULES = 3,
	MAX_REJECTION_WARNINGS = 10,
};

enum cause {
	NO_FILE,
	STRIPPED,
	NO_JIT_MAP,
	NO_KALLSYMS,
	UNMAPPED,
	CAUSE_COUNT,
};

static const char *const remedies[CAUSE_COUNT] = {
	[NO_FILE] = "give the recorded binaries with --symfs DIR or --path-map FROM=TO",
	[STRIPPED] = "install debug symbols, or set DEBUGINFOD_URLS",
	[NO_JIT_MAP] = "have the runtime write its map, as 'node --perf-basic-prof' does",
	[NO_KALLSYMS] = "give the recording kernel's /proc/kallsyms with --kallsyms FILE",
	[UNMAPPED] = "for code without frame pointers, record with '--call-graph dwarf'",
};

static enum cause cause_of(const struct tml_module *module)
{
	switch (module->kind) {
	case TML_MODULE_BINARY:
		return module->file && module->file->binary.module ? STRIPPED : NO_FILE;
	case TML_MODULE_JIT:
		return NO_JIT_MAP;
	case TML_MODULE_NOWHERE:
		return UNMAPPED;
	default:
		return NO_KALLSYMS;
	}
}

static void warn_of_rejections(const struct tml_modules *modules, const char *path)
{
	size_t count = 0;
	tml_vec_each(module, &modules->list) {
		const struct tml_binary *binary =
			*module && (*module)->file ? &(*module)->file->binary : NULL;
		if (!binary || binary->module || !binary->rejected_path ||
		    ++count > MAX_REJECTION_WARNINGS)
			continue;
		char room[128];
		tml_warn(&modules->options->monitor, "%s: %s is not used, since it %s%s%s%s", path,
			 binary->rejected_path,
			 binary->rejection ? binary->rejection : "cannot be opened: ",
			 binary->rejection
				 ? ""
				 : strerror_r(binary->rejection_errno, room, sizeof(room)),
			 binary->id.size ? "; the recorded build ID is " : "",
			 tml_build_id_label(&binary->id).text);
	}
	if (count > MAX_REJECTION_WARNINGS)
		tml_warn(&modules->options->monitor,
			 "%s: %zu more binaries are not used, for such reasons", path,
			 count - MAX_REJECTION_WARNINGS);
}

/** With no build ID to go by, only its time shows that a binary is not the one that ran. */
static bool is_newer(const struct tml_binary *binary, const struct stat *recording)
{
	struct stat status;
	return binary->module && !binary->id.size &&
	       strcmp(binary->path, binary->recorded_path) == 0 &&
	       stat(binary->path, &status) == 0 && status.st_mtime > recording->st_mtime;
}

static void warn_of_changes(const struct tml_modules *modules, const char *path)
{
	struct stat recording;
	if (stat(path, &recording) < 0)
		return;
	const char *first = NULL;
	uint64_t count = 0;
	tml_vec_each(module, &modules->list) {
		if (*module && (*module)->file && is_newer(&(*module)->file->binary, &recording) &&
		    !count++)
			first = (*module)->path;
	}
	if (count)
		tml_warn(
			&modules->options->monitor,
			"%s: %s changed after the recording, which has no build ID for it (%s such "
			"file%s), so its functions may be misnamed; record anew%s",
			path, first, tml_count_label(count).text, tml_plural(count),
			modules->are_names_told ? "" : ", with --buildid-mmap");
}

/** Puts @p module in its place among the @p worst, which are in order and may end with NULLs. */
static void rank(const struct tml_module **worst, const struct tml_module *module)
{
	for (size_t i = 0; i < MAX_LISTED_MODULES && module; i++) {
		if (!worst[i] || module->unknown_count > worst[i]->unknown_count) {
			const struct tml_module *displaced = worst[i];
			worst[i] = module;
			module = displaced;
		}
	}
}

uint64_t tml_shortfall_warn(const struct tml_modules *modules, const char *path)
{
	warn_of_rejections(modules, path);
	warn_of_changes(modules, path);
	const struct tml_module *worst[MAX_LISTED_MODULES] = { 0 };
	uint64_t total = 0;
	tml_vec_each(module, &modules->list) {
		if (*module && (*module)->unknown_count) {
			total += (*module)->unknown_count;
			rank(worst, *module);
		}
	}
	if (!total)
		return 0;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	bool has_cause[CAUSE_COUNT] = { 0 };
	uint64_t rest = total;
	for (size_t i = 0; i < MAX_LISTED_MODULES && worst[i]; i++) {
		enum cause cause = cause_of(worst[i]);
		tml_buf_printf(&text, "%s%s in %s", i ? ", " : "",
			       tml_count_label(worst[i]->unknown_count).text,
			       cause == UNMAPPED ? "no mapping" : worst[i]->path);
		has_cause[cause] = true;
		rest -= worst[i]->unknown_count;
	}
	if (rest)
		tml_buf_printf(&text, ", %s elsewhere", tml_count_label(rest).text);
	for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
		if (has_cause[cause])
			tml_buf_printf(&text, "; %s", remedies[cause]);
	}
	tml_warn(&modules->options->monitor, "%s: %s %s no symbol: %s", path,
		 tml_count_label(total).text, total == 1 ? "address has" : "addresses have",
		 tml_buf_string(&text));
	modules->namer.stacks->failed |= text.failed;
	return total;
}
