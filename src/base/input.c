#include "base/input.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/archive.h"
#include "base/buf.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/mishap.h"
#include "base/units.h"

enum {
	MAX_DEPTH = 64,
	MAX_ENTRIES = 1000000,
	MAX_OPEN_FILES = 200,
	// A file may have become a FIFO since it was listed.
	OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
};

struct input {
	struct tml_input public;
	TML_VEC(struct tml_file) files;
	struct tml_arena arena;
	struct tml_archive_sink scratch;
	atomic_int spare_descriptors;
};

struct tml_file_storage {
	atomic_int fd;	 // negative until it is first read
	uint64_t offset; // of the file's bytes in fd
	uint64_t origin_size;
	struct input *input;
};

struct operand {
	const char *path;
	size_t index; // among the paths
	char *real_path;
	struct stat status;
	int captured_fd; // of what came through a pipe, or negative
};

/** What is needed only while an input is opened. */
struct lister {
	struct input *input;
	const struct tml_monitor *monitor;
	TML_VEC(struct operand) operands;
	const struct operand *operand; // the one being listed
	struct tml_intern folders;     // the identities of those searched
	size_t entry_count;
	bool met_searched; // whether this operand has led to what another has listed
};

static void lister_deinit(struct lister *lister)
{
	tml_vec_each(operand, &lister->operands) {
		free(operand->real_path);
		tml_close(&operand->captured_fd);
	}
	tml_vec_deinit(&lister->operands);
	tml_intern_deinit(&lister->folders);
	if (lister->input)
		tml_input_close(&lister->input->public);
}

static uint64_t stamp_of(const struct stat *status)
{
	const uint64_t facts[] = {
		status->st_size,	 status->st_ino,	 status->st_mtim.tv_sec,
		status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
	};
	return XXH3_64bits(facts, sizeof(facts));
}

/** Takes the path, which is in the arena or NULL, the size and the stamp from @p file. */
static struct tml_error *add_file(const struct lister *lister, struct tml_file file, int fd,
				  uint64_t offset)
{
	struct input *input = lister->input;
	file.operand = lister->operand->index;
	file.storage = tml_arena_alloc(&input->arena, sizeof(*file.storage));
	if (!file.path || !file.storage)
		return tml_error_nomem();
	file.name = basename(file.path);
	atomic_init(&file.storage->fd, fd);
	file.storage->offset = offset;
	file.storage->origin_size = fd < 0 ? file.size : (uint64_t)lister->operand->status.st_size;
	file.storage->input = input;
	return tml_vec_push(&input->files, file) ? NULL : tml_error_nomem();
}

static struct tml_error *add_disk_file(const struct lister *lister, const char *path,
				       const struct stat *status)
{
	struct tml_file file = { .path = tml_arena_strdup(&lister->input->arena, path),
				 .size = (uint64_t)status->st_size,
				 .stamp = stamp_of(status) };
	return add_file(lister, file, -1, 0);
}

static struct tml_error *add_member(void *context, const char *name, uint64_t offset, uint64_t size)
{
	struct lister *lister = context;
	struct input *input = lister->input;
	struct tml_file file = {
		.path = tml_arena_printf(&input->arena, "%s/%s", lister->operand->path, name),
		.size = size,
		.stamp = XXH3_64bits_withSeed(name, strlen(name),
					      stamp_of(&lister->operand->status)),
	};
	return add_file(lister, file, input->scratch.fd, offset);
}

/** Trouble with an operand is an error. Trouble below one is a warning, unless it is a mishap. */
static struct tml_error *unreadable(const struct lister *lister, int errnum, const char *path,
				    unsigned depth)
{
	if (!depth)
		return tml_cannot_open(errnum, path);
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_error_os(errnum, "cannot open %s", path);
	if (tml_is_mishap(err))
		return TML_TAKE(err);
	tml_warn(lister->monitor, "%s; it is left out", tml_error_message(err));
	return NULL;
}

struct identity {
	uint64_t device, inode;
};

static struct tml_text identify(const struct stat *status, struct identity *room)
{
	*room = (struct identity){ status->st_dev, status->st_ino };
	return (struct tml_text){ (const char *)room, sizeof(*room) };
}

static bool was_searched(const struct lister *lister, const struct stat *status)
{
	struct identity room;
	return tml_intern_find(&lister->folders, identify(status, &room));
}

/** Whether @p path is above the operand. A link there loops, by way of all that lies beside it. */
static bool is_above_operand(const struct lister *lister, const char *path)
{
	TML_AUTO_FREE char *real_path = realpath(path, NULL);
	const char *rest =
		real_path ? tml_after_prefix(lister->operand->real_path, real_path) : NULL;
	return rest && (*rest == '/' || strcmp(real_path, "/") == 0);
}

static struct tml_error *search_folder(struct lister *lister, const char *path,
				       const struct stat *status, unsigned depth);

static struct tml_error *visit(struct lister *lister, const char *folder,
			       const struct dirent *entry, unsigned depth)
{
	if (++lister->entry_count > MAX_ENTRIES)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: it holds over %s files; give a folder nearer to the trace",
			lister->operand->path, tml_count_label(MAX_ENTRIES).text);
	TML_AUTO(tml_buf_deinit) struct tml_buf joined = { 0 };
	tml_buf_printf(&joined, "%s%s%s", folder, tml_has_suffix(folder, "/") ? "" : "/",
		       entry->d_name);
	const char *path = tml_buf_string(&joined);
	TML_TRY(tml_buf_check(&joined));
	struct stat status;
	if (stat(path, &status) < 0)
		return unreadable(lister, errno, path, depth);
	if (S_ISREG(status.st_mode))
		return add_disk_file(lister, path, &status);
	if (S_ISDIR(status.st_mode) && (entry->d_type == DT_DIR || !is_above_operand(lister, path)))
		return search_folder(lister, path, &status, depth);
	return NULL;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/** Links come last, so that a folder goes by its own name rather than by that of a link beside it.
 */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	int order = TML_COMPARE((*a)->d_type == DT_LNK, (*b)->d_type == DT_LNK);
	return order ? order : strcmp((*a)->d_name, (*b)->d_name);
}

static struct tml_error *search_folder(struct lister *lister, const char *path,
				       const struct stat *status, unsigned depth)
{
	if (was_searched(lister, status)) {
		lister->met_searched = true;
		return NULL;
	}
	if (depth > MAX_DEPTH)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: folders nest over %d deep; give one nearer to the trace",
				     path, MAX_DEPTH);
	TML_TRY(tml_check_cancel(lister->monitor));
	TML_AUTO_FREE struct dirent **entries = NULL;
	int count = faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0
			    ? -1
			    : scandir(path, &entries, is_visible, compare_entries);
	if (count < 0)
		return unreadable(lister, errno, path, depth);
	struct identity room;
	struct tml_error *err = tml_intern_add(&lister->folders, identify(status, &room))
					? NULL
					: tml_error_nomem();
	for (int i = 0; i < count; i++) {
		if (!err)
			err = visit(lister, path, entries[i], depth + 1);
		free(entries[i]);
	}
	return err;
}

/** Whether a search has listed the operand, which is a regular file. */
static bool was_listed(const struct lister *lister, const struct operand *operand)
{
	const char *name = basename(operand->real_path);
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%.*s", (int)(name - operand->real_path),
		 operand->real_path);
	struct stat status;
	return *name != '.' && stat(folder, &status) == 0 && was_searched(lister, &status);
}

static struct tml_error *list_captured(struct lister *lister, struct operand *operand)
{
	struct tml_file file = {
		.path = tml_arena_strdup(&lister->input->arena, operand->path),
		.size = (uint64_t)operand->status.st_size,
		.stamp = stamp_of(&operand->status),
	};
	bool is_archive;
	TML_TRY(tml_archive_unpack(operand->captured_fd, operand->path, file.size, lister->monitor,
				   &lister->input->scratch, &is_archive));
	if (is_archive)
		return NULL;
	TML_TRY(add_file(lister, file, operand->captured_fd, 0));
	operand->captured_fd = -1;
	return NULL;
}

static struct tml_error *list_operand(struct lister *lister, struct operand *operand)
{
	lister->operand = operand;
	lister->met_searched = false;
	if (operand->captured_fd >= 0)
		return list_captured(lister, operand);
	if (S_ISDIR(operand->status.st_mode))
		return search_folder(lister, operand->path, &operand->status, 0);
	TML_AUTO(tml_close) int fd = open(operand->path, OPEN_FLAGS);
	if (fd < 0)
		return tml_cannot_open(errno, operand->path);
	bool is_archive;
	TML_TRY(tml_archive_unpack(fd, operand->path, (uint64_t)operand->status.st_size,
				   lister->monitor, &lister->input->scratch, &is_archive));
	lister->met_searched = !is_archive && was_listed(lister, operand);
	if (is_archive || lister->met_searched)
		return NULL;
	return add_disk_file(lister, operand->path, &operand->status);
}

static struct tml_error *capture(struct operand *operand, int fd)
{
	if (isatty(fd))
		return tml_error_new(TML_ERROR_USAGE,
				     "%s is a terminal; pipe a file in, or give its path",
				     operand->path);
	TML_TRY(tml_scratch_capture(fd, operand->path, &operand->captured_fd));
	if (fstat(operand->captured_fd, &operand->status) < 0)
		return tml_error_os(errno, "cannot read " TML_SCRATCH_NAME);
	if (!operand->status.st_size)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: nothing came through it; check the command that writes to it",
			operand->path);
	operand->real_path = strdup(operand->path);
	return operand->real_path ? NULL : tml_error_nomem();
}

static struct tml_error *examine(struct lister *lister, struct operand *operand)
{
	const char *path = operand->path, *name = basename(path);
	if (strcmp(path, "-") == 0) {
		operand->path = TML_STDIN_NAME;
		return capture(operand, STDIN_FILENO);
	}
	if (stat(path, &operand->status) < 0)
		return tml_cannot_open(errno, path);
	mode_t mode = operand->status.st_mode;
	if (S_ISFIFO(mode)) {
		TML_AUTO(tml_close) int fd = open(path, OPEN_FLAGS);
		return fd < 0 ? tml_cannot_open(errno, path) : capture(operand, fd);
	}
	if (!S_ISREG(mode) && !S_ISDIR(mode))
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it is a device; save its content to a file first", path);
	if (S_ISREG(mode) && strcmp(name, "metadata") == 0) {
		operand->path = name == path
					? "."
					: tml_arena_copy(&lister->input->arena, path, name - path);
		return operand->path ? examine(lister, operand) : tml_error_nomem();
	}
	operand->real_path = realpath(path, NULL);
	return operand->real_path ? NULL : tml_cannot_open(errno, path);
}

/** Folders come first, and outer ones before inner ones, so that a trace has one spelling. */
static int compare_operands(const void *left, const void *right)
{
	const struct operand *a = left, *b = right;
	int order = TML_COMPARE(S_ISREG(a->status.st_mode), S_ISREG(b->status.st_mode));
	return order ? order : strcmp(a->real_path, b->real_path);
}

static int compare_files(const void *left, const void *right)
{
	const struct tml_file *a = left, *b = right;
	int order = tml_text_compare((struct tml_text){ a->path, tml_file_folder_size(a) },
				     (struct tml_text){ b->path, tml_file_folder_size(b) });
	return order ? order : strcmp(a->name, b->name);
}

/** The operand that was just listed added the files from @p first on. */
static struct tml_error *note_if_barren(struct lister *lister, size_t first)
{
	struct input *input = lister->input;
	if (lister->met_searched || input->public.barren_path)
		return NULL;
	for (size_t i = first; i < input->files.count; i++) {
		if (strcasecmp(input->files.data[i].name, "metadata") == 0)
			return NULL;
	}
	const char *path = lister->operand->path;
	input->public.barren_path = tml_arena_strdup(&input->arena, path);
	return input->public.barren_path ? NULL : tml_error_nomem();
}

static struct tml_error *list_operands(struct lister *lister)
{
	struct tml_input *public = &lister->input->public;
	tml_vec_sort(&lister->operands, compare_operands);
	tml_vec_each(operand, &lister->operands) {
		if (lister->operand && compare_operands(lister->operand, operand) == 0)
			continue;
		size_t first = lister->input->files.count;
		TML_TRY(list_operand(lister, operand));
		TML_TRY(note_if_barren(lister, first));
		public->location = XXH3_64bits_withSeed(
			operand->real_path, strlen(operand->real_path), public->location);
	}
	tml_vec_sort(&lister->input->files, compare_files);
	if (!tml_vec_reserve(&lister->input->files, 1)) // not even 0 may be added to NULL
		return tml_error_nomem();
	public->files = lister->input->files.data;
	public->file_count = lister->input->files.count;
	return NULL;
}

static int descriptor_allowance(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return 0;
	return (int)TML_MIN(limit.rlim_cur / 4, (rlim_t)MAX_OPEN_FILES);
}

struct tml_error *tml_input_open(const char *const *paths, size_t path_count,
				 const struct tml_monitor *monitor, struct tml_input **ret)
{
	TML_AUTO(lister_deinit)
	struct lister lister = { .input = calloc(1, sizeof(struct input)), .monitor = monitor };
	if (!lister.input)
		return tml_error_nomem();
	lister.input->scratch =
		(struct tml_archive_sink){ .fd = -1, .add = add_member, .context = &lister };
	atomic_init(&lister.input->spare_descriptors, descriptor_allowance());
	for (size_t i = 0; i < path_count; i++) {
		if (!tml_vec_push(&lister.operands,
				  (struct operand){ paths[i], i, .captured_fd = -1 }))
			return tml_error_nomem();
		TML_TRY(examine(&lister, &lister.operands.data[i]));
	}
	TML_TRY(list_operands(&lister));
	*ret = &TML_TAKE(lister.input)->public;
	return NULL;
}

void tml_input_close(struct tml_input *input)
{
	if (!input)
		return;
	struct input *self = TML_CONTAINER(input, struct input, public);
	tml_vec_each(file, &self->files) {
		int fd = atomic_load(&file->storage->fd);
		if (fd != self->scratch.fd)
			tml_close(&fd);
	}
	tml_close(&self->scratch.fd);
	tml_vec_deinit(&self->files);
	tml_arena_deinit(&self->arena);
	free(self);
}

/** Keeps @p fd for later reads, if the input has room and no other thread was quicker. */
static bool keep_open(struct tml_file_storage *storage, int fd)
{
	atomic_int *spare = &storage->input->spare_descriptors;
	int none = -1;
	if (atomic_fetch_sub(spare, 1) > 0 &&
	    atomic_compare_exchange_strong(&storage->fd, &none, fd))
		return true;
	atomic_fetch_add(spare, 1);
	return false;
}

static struct tml_error *open_and_read(const struct tml_file *file, uint64_t offset, void *data,
				       size_t size)
{
	int fd = open(file->path, OPEN_FLAGS);
	if (fd < 0)
		return tml_cannot_open(errno, file->path);
	struct tml_error *err = tml_read_at(fd, file->path, offset, data, size);
	if (!keep_open(file->storage, fd))
		close(fd);
	return err;
}

struct tml_error *tml_file_read(const struct tml_file *file, uint64_t offset, void *data,
				size_t size)
{
	assert(offset <= file->size && size <= file->size - offset);
	if (tml_unlikely(file->read))
		return file->read(file, offset, data, size);
	int fd = atomic_load_explicit(&file->storage->fd, memory_order_acquire);
	if (tml_unlikely(fd < 0))
		return open_and_read(file, offset, data, size);
	return tml_read_at(fd, file->path, file->storage->offset + offset, data, size);
}

struct tml_error *tml_file_open(const struct tml_file *file, int *ret_fd, uint64_t *ret_offset)
{
	int fd = atomic_load(&file->storage->fd);
	*ret_fd = fd < 0 ? open(file->path, OPEN_FLAGS) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	*ret_offset = file->storage->offset;
	return *ret_fd < 0 ? tml_cannot_open(errno, file->path) : NULL;
}

uint64_t tml_file_origin_size(const struct tml_file *file)
{
	return file->storage->origin_size;
}

const struct tml_file *tml_input_find(const struct tml_input *input, const char *path)
{
	const struct tml_file key = { .path = path, .name = basename(path) };
	if (!input->file_count)
		return NULL;
	return bsearch(&key, input->files, input->file_count, sizeof(key), compare_files);
}
