#include "profile/identify/project.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/content.h"
#include "profile/identify/paths.h"

enum {
	MAX_CONFIG_MIB = 16,
	MAX_CONFIG_FILES = 32,
};

static struct tml_error *expect(const struct tml_document *document, const struct tml_json *value,
				enum tml_json_kind kind)
{
	if (!value || value->kind == kind || (value->key && value->kind == TML_JSON_NULL))
		return NULL;
	return tml_document_error(document, value->offset, TML_ERROR_DAMAGED, "%s must be %s",
				  value->key ? value->key : "the configuration",
				  tml_json_kind_name(kind));
}

static struct tml_error *read_setting(const struct tml_document *document,
				      const struct tml_json *section, const char *key,
				      const char **ret)
{
	const struct tml_json *value = tml_json_get(section, key);
	TML_TRY(expect(document, section, TML_JSON_OBJECT));
	TML_TRY(expect(document, value, TML_JSON_STRING));
	*ret = value && value->kind == TML_JSON_STRING ? value->text.data : NULL;
	return NULL;
}

struct tml_error *tml_config_parse(const struct tml_document *document, struct tml_arena *arena,
				   struct tml_config *ret)
{
	struct tml_json *top;
	TML_TRY(tml_json_parse_commented(document, arena, &top));
	TML_TRY(read_setting(document, top, "extends", &ret->extends));
	TML_TRY(read_setting(document, tml_json_get(top, "exportOptions"), "rootDir",
			     &ret->root_dir));
	return read_setting(document, tml_json_get(top, "projectOptions"), "identifier",
			    &ret->identifier);
}

static struct tml_error *load_config(const char *path, struct tml_arena *arena,
				     struct tml_config *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_load(path, MAX_CONFIG_MIB, &text));
	struct tml_error *err =
		tml_config_parse(&(struct tml_document){ path, tml_buf_text(&text) }, arena, ret);
	return err ? tml_error_suffix(err, "; correct the file, or remove it") : NULL;
}

/** The file may have been written on Windows. */
static const char *resolve(struct tml_arena *arena, const char *folder, const char *stated)
{
	const char *path = tml_url_path(arena, stated);
	return path ? tml_path_resolve(arena, folder, path) : NULL;
}

/** Sets what @p ret lacks from the file at @p first, and then from those that it extends. */
static struct tml_error *apply_configs(const char *first, struct tml_arena *arena,
				       struct tml_project *ret)
{
	const char *path = first;
	for (int count = 0; count < MAX_CONFIG_FILES; count++) {
		struct tml_config config = { 0 };
		TML_TRY(load_config(path, arena, &config));
		const char *folder = tml_path_folder(arena, path);
		if (!folder)
			return tml_error_nomem();
		if (!ret->identifier)
			ret->identifier = config.identifier;
		if (!ret->root && config.root_dir) {
			ret->root = resolve(arena, folder, config.root_dir);
			if (!ret->root)
				return tml_error_nomem();
		}
		if (!config.extends)
			return NULL;
		path = resolve(arena, folder, config.extends);
		if (!path)
			return tml_error_nomem();
		struct tml_error *mishap = NULL;
		if (!tml_source_exists(path, &mishap))
			return mishap;
	}
	return tml_error_new(TML_ERROR_DAMAGED,
			     "%s: `extends` goes in a circle, or through more than %d files; "
			     "remove it from one of them",
			     first, MAX_CONFIG_FILES);
}

struct tml_error *tml_project_find(const char *folder, struct tml_arena *arena,
				   struct tml_project *ret)
{
	struct stat status;
	int errnum = !folder || stat(folder, &status) == 0 ? 0 : errno;
	if (errnum || (folder && !S_ISDIR(status.st_mode)))
		return tml_error_suffix(tml_error_os(errnum ? errnum : ENOTDIR, "%s", folder),
					"; give --project the folder of your own code");
	const char *start = tml_path_resolve(arena, NULL, folder ? folder : ".");
	*ret = (struct tml_project){ 0 };
	for (const char *at = start; at; at = tml_path_folder(arena, at)) {
		bool is_top = !strchr(at, '/') || !at[1];
		const char *path = tml_arena_printf(arena, "%s/.oaklean", is_top ? "" : at);
		if (!path)
			break;
		struct tml_error *mishap = NULL;
		bool found = tml_source_exists(path, &mishap);
		TML_TRY(mishap);
		if (found)
			TML_TRY(apply_configs(path, arena, ret));
		if (!found && !is_top)
			continue;
		if (!ret->root)
			ret->root = found ? at : start;
		return NULL;
	}
	return tml_error_nomem();
}
