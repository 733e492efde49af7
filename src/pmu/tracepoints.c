#include "pmu/tracepoints.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "pmu/private.h"

static size_t part_size(const char *text)
{
	size_t size = 0;
	while (isalnum((unsigned char)text[size]) || (text[size] && strchr("_-*?", text[size])))
		size++;
	return size;
}

size_t tml_tracepoint_size(const char *text)
{
	size_t system = part_size(text);
	if (!system || text[system] != ':')
		return 0;
	size_t name = part_size(text + system + 1), size = system + 1 + name;
	return name && (!text[size] || text[size] == ':') ? size : 0;
}

static struct tml_error *find_tracefs(struct tml_platform *platform, const char **ret)
{
	static const char *const places[] = { "kernel/tracing", "kernel/debug/tracing" };
	const char *sysfs = platform->opts.sysfs;
	for (size_t i = 0; i < TML_COUNT(places); i++) {
		*ret = tml_arena_printf(&platform->arena, "%s/%s/events", sysfs, places[i]);
		if (!*ret)
			return tml_error_nomem();
		if (faccessat(AT_FDCWD, *ret, R_OK | X_OK, AT_EACCESS) == 0)
			return NULL;
		// Whoever cannot enter debugfs cannot tell whether there is a tracefs in it.
		if (errno == EACCES && i == 0)
			return tml_error_new(
				TML_ERROR_MISSING,
				"%s, which has the tracepoints, is closed to you; run as "
				"root, or remount it with -o mode=755",
				*ret);
	}
	if (strcmp(sysfs, "/sys") != 0)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s has no %s, which has the tracepoints; leave out --sysfs",
				     sysfs, places[0]);
	return tml_error_new(TML_ERROR_MISSING,
			     "tracefs, which has the tracepoints, is not mounted; as root, run: "
			     "mount -t tracefs nodev %s/%s",
			     sysfs, places[0]);
}

struct tml_error *tml_tracepoint_id(struct tml_platform *platform, const char *name, int64_t *ret)
{
	*ret = -1;
	const char *folder = NULL;
	TML_TRY(find_tracefs(platform, &folder));
	char *path = tml_arena_printf(&platform->arena, "%s/id", name);
	if (!path)
		return tml_error_nomem();
	path[strcspn(path, ":")] = '/';
	struct tml_sysfs_file file = { folder, path, &platform->arena };
	return tml_unless_missing(tml_sysfs_integer(file, 0, INT32_MAX, ret));
}

static struct tml_error *list_system(struct tml_sysfs_file system, const char *glob,
				     struct tml_sysfs_names *names)
{
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names events = { 0 };
	TML_TRY(tml_sysfs_list(system, &events));
	tml_vec_each(event, &events.list) {
		if (strcmp(*event, "enable") == 0 || strcmp(*event, "filter") == 0 ||
		    fnmatch(glob, *event, 0) != 0)
			continue;
		const char *name = tml_arena_printf(system.arena, "%s:%s", system.name, *event);
		if (!name || !tml_vec_push(&names->list, name))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_tracepoints_list(struct tml_platform *platform, const char *glob,
				       struct tml_sysfs_names *names)
{
	struct tml_sysfs_file folder = { .name = "", .arena = &platform->arena };
	TML_TRY(find_tracefs(platform, &folder.folder));
	size_t size = strcspn(glob, ":");
	TML_AUTO_FREE char *system_glob = strndup(glob, size);
	if (!system_glob)
		return tml_error_nomem();
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names systems = { 0 };
	TML_TRY(tml_sysfs_list(folder, &systems));
	tml_vec_each(system, &systems.list) {
		folder.name = *system;
		// Those of `ftrace` are the tracer's own records, and most have no id.
		if (strcmp(*system, "ftrace") != 0 && fnmatch(system_glob, *system, 0) == 0)
			TML_TRY(list_system(folder, glob + size + 1, names));
	}
	return NULL;
}
