#include "history/store.h"

#include <sys/stat.h>

#include "base/file.h"
#include "history/cache.h"
#include "history/packer.h"

static struct tml_error *use_file(struct tml_store *store, int fd, const char *name)
{
	tml_close(&store->fd);
	store->fd = fd;
	store->name.size = 0;
	tml_buf_printf(&store->name, "%s", name);
	return tml_buf_check(&store->name);
}

/** Any failure to read counts as damage, since the cure is the same. */
static bool read_bytes(const struct tml_store *store, uint64_t offset, void *data, size_t size)
{
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_read_at(store->fd, store->name.data, offset, data, size);
	return !err;
}

static bool read_part(const struct tml_store *store, struct tml_extent extent, void *data)
{
	return read_bytes(store, extent.offset, data, extent.size) &&
	       tml_history_checksum(store->spec.identity, extent.offset, data, extent.size) ==
		       extent.checksum;
}

/** Whether the file is whole, of this version and for this input. */
static bool read_footer(const struct tml_store *store, struct tml_history_footer *ret)
{
	struct tml_history_header header;
	struct stat status;
	if (fstat(store->fd, &status) < 0 ||
	    (uint64_t)status.st_size < sizeof(header) + sizeof(*ret))
		return false;
	uint64_t offset = (uint64_t)status.st_size - sizeof(*ret);
	if (!read_bytes(store, 0, &header, sizeof(header)) ||
	    !read_bytes(store, offset, ret, sizeof(*ret)))
		return false;
	uint64_t checksum = tml_history_checksum(store->spec.identity, offset, ret,
						 offsetof(struct tml_history_footer, checksum));
	tml_convert_words(&header, sizeof(header));
	tml_convert_words(ret, sizeof(*ret));
	return header.magic == TML_HISTORY_MAGIC && header.version == TML_HISTORY_VERSION &&
	       header.identity == store->spec.identity && ret->checksum == checksum &&
	       ret->file_size == (uint64_t)status.st_size;
}

static struct tml_error *cannot_read_back(struct tml_store *store)
{
	return tml_error_new(
		TML_ERROR_OS,
		"%s does not read back as it was written; check its disk, or use another",
		store->name.data);
}

/** One attempt to get a file. */
struct attempt {
	bool must_build;
	bool is_builders_error; // rather than the cache's
};

static struct tml_error *fill_file(struct tml_store *store, struct attempt *attempt)
{
	TML_AUTO(tml_packer_deinit) struct tml_packer packer;
	tml_packer_init(&packer, store->fd, store->name.data, store->spec.identity);
	struct tml_error *err = tml_history_write(&store->spec, &packer);
	attempt->is_builders_error = err && !packer.write_failed;
	if (err)
		return err;
	return read_footer(store, &store->footer) ? NULL : cannot_read_back(store);
}

static struct tml_error *find_published(struct tml_store *store,
					const struct tml_cache_entry *entry,
					const struct attempt *attempt, bool *ret_found)
{
	TML_TRY(use_file(store, attempt->must_build ? -1 : tml_cache_open(entry),
			 entry->path.data));
	*ret_found = store->fd >= 0 && read_footer(store, &store->footer);
	return NULL;
}

static struct tml_error *get_from_cache(struct tml_store *store, struct attempt *attempt)
{
	TML_AUTO(tml_cache_entry_deinit) struct tml_cache_entry entry;
	TML_TRY(tml_cache_entry_init(&entry, store->spec.cache_dir, store->spec.location));
	bool found;
	TML_TRY(find_published(store, &entry, attempt, &found));
	if (found)
		return NULL;
	TML_TRY(tml_cache_lock(&entry, store->spec.monitor));
	TML_TRY(find_published(store, &entry, attempt, &found));
	if (found)
		return NULL;
	tml_close(&store->fd);
	TML_TRY(tml_cache_draft(&entry, &store->fd));
	TML_TRY(fill_file(store, attempt));
	return tml_cache_publish(&entry);
}

static struct tml_error *get_file(struct tml_store *store, bool must_build)
{
	struct attempt attempt = { .must_build = must_build };
	if (!store->spec.no_cache) {
		struct tml_error *err = get_from_cache(store, &attempt);
		if (!err || attempt.is_builders_error || tml_error_code(err) != TML_ERROR_OS)
			return err;
		tml_warn(store->spec.monitor,
			 "%s; the index will not be kept, unless --cache-dir names a better place",
			 tml_error_message(err));
		tml_error_destroy(err);
	}
	TML_TRY(use_file(store, -1, TML_SCRATCH_NAME));
	TML_TRY(tml_scratch_open(&store->fd));
	struct tml_error *err = fill_file(store, &attempt);
	if (!err || attempt.is_builders_error)
		return err;
	return tml_error_suffix(err, "; set TMPDIR to a folder with room for the index");
}

struct tml_error *tml_store_init(struct tml_store *store, const struct tml_history_spec *spec)
{
	*store = (struct tml_store){ .spec = *spec, .fd = -1 };
	return get_file(store, false);
}

void tml_store_deinit(struct tml_store *store)
{
	tml_close(&store->fd);
	tml_buf_deinit(&store->name);
}

/** Swaps the file for a new one with the same bytes. If that fails, it keeps the damaged one. */
static struct tml_error *mend(struct tml_store *store)
{
	tml_warn(store->spec.monitor, "%s: the index is damaged, and is being built again",
		 store->name.data);
	TML_AUTO(tml_store_deinit) struct tml_store other = { .spec = store->spec, .fd = -1 };
	TML_TRY(get_file(&other, true));
	if (other.footer.checksum != store->footer.checksum)
		return tml_error_new(
			TML_ERROR_DAMAGED,
			"%s: the new index differs from the damaged one; run this again",
			store->name.data);
	struct tml_store damaged = *store;
	*store = other;
	other = damaged;
	return NULL;
}

struct tml_error *tml_store_read(struct tml_store *store, struct tml_extent extent,
				 struct tml_buf *into)
{
	if (extent.offset > store->footer.file_size ||
	    extent.size > store->footer.file_size - extent.offset)
		return tml_store_malformed(store);
	into->size = 0;
	char *data = tml_buf_reserve(into, extent.size + TML_BLOCK_HEAD_ROOM);
	if (!data)
		return tml_error_nomem();
	if (!read_part(store, extent, data)) {
		TML_TRY(mend(store));
		if (!read_part(store, extent, data))
			return cannot_read_back(store);
	}
	memset(data + extent.size, 0, TML_BLOCK_HEAD_ROOM);
	into->size = extent.size;
	return NULL;
}

struct tml_error *tml_store_malformed(struct tml_store *store)
{
	return tml_error_new(TML_ERROR_DAMAGED, "%s: the index is malformed; delete it",
			     store->name.data);
}
