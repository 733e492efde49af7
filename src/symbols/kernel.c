#include "symbols/kernel.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/content.h"
#include "base/file.h"
#include "base/mishap.h"
#include "symbols/places.h"

/** For files of /proc and /sys, which do not know their size. Leaves @p buf empty on failure. */
static void read_virtual_file(const char *path, struct tml_buf *buf)
{
	enum {
		CHUNK_SIZE = 1 << 16
	};
	TML_AUTO(tml_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	for (ssize_t size = 1; fd >= 0 && size > 0;) {
		char *room = tml_buf_reserve(buf, CHUNK_SIZE);
		size = room ? read(fd, room, CHUNK_SIZE) : -1;
		buf->size = size < 0 ? 0 : buf->size + (size_t)size;
	}
}

static size_t padded(uint32_t size)
{
	return ((size_t)size + 3) / 4 * 4;
}

struct tml_build_id tml_kernel_running_id(void)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf notes = { 0 };
	read_virtual_file("/sys/kernel/notes", &notes);
	Elf64_Nhdr note;
	for (size_t at = 0; at + sizeof(note) <= notes.size;) {
		memcpy(&note, notes.data + at, sizeof(note));
		const char *owner = notes.data + at + sizeof(note);
		at += sizeof(note) + padded(note.n_namesz) + padded(note.n_descsz);
		if (at <= notes.size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof("GNU") && memcmp(owner, "GNU", sizeof("GNU")) == 0)
			return tml_build_id_of(owner + sizeof("GNU"), note.n_descsz);
	}
	return (struct tml_build_id){ 0 };
}

struct tml_error *tml_kernel_list_running(struct tml_listing *ret)
{
	read_virtual_file("/proc/kallsyms", &ret->text);
	return tml_listing_parse_kallsyms(ret);
}

bool tml_kernel_is_running(const struct tml_kernel_facts *facts, const struct tml_options *options)
{
	if (facts->id.size) {
		struct tml_build_id id = tml_kernel_running_id();
		return tml_build_id_equal(&id, &facts->id);
	}
	struct utsname own;
	return !options->symfs && facts->release && facts->host && uname(&own) == 0 &&
	       strcmp(own.release, facts->release) == 0 && strcmp(own.nodename, facts->host) == 0;
}

static struct tml_error *load_given(struct tml_listing *listing, const char *path)
{
	TML_TRY(tml_content_load(path, TML_MAX_LISTING_MIB, &listing->text));
	TML_TRY(tml_listing_parse_kallsyms(listing));
	if (listing->bad_lines)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: line %" PRIu64 ": it is not 'ADDRESS TYPE NAME'; give "
				     "--kallsyms a copy of /proc/kallsyms",
				     path, listing->first_bad_line);
	if (!listing->areas.list.count)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it has no address but 0; make it as root, with "
				     "'cat /proc/kallsyms'",
				     path);
	return NULL;
}

static struct tml_error *load_found(struct tml_listing *listing,
				    const struct tml_kernel_facts *facts,
				    const struct tml_options *options)
{
	if (tml_kernel_is_running(facts, options))
		TML_TRY(tml_kernel_list_running(listing));
	TML_AUTO(tml_places_deinit) struct tml_places places = { .options = options };
	tml_places_add_cached(&places, &facts->id, "/kallsyms");
	if (options->symfs)
		tml_places_add_recorded(&places, "/proc/kallsyms");
	for (size_t i = 0; i < places.paths.count && !listing->areas.list.count; i++) {
		tml_listing_deinit(listing);
		bool is_loaded;
		TML_TRY(tml_probe(load_given(listing, places.paths.data[i]), &is_loaded));
		if (!is_loaded)
			tml_listing_deinit(listing);
	}
	return places.failed ? tml_error_nomem() : NULL;
}

struct tml_error *tml_kernel_init(struct tml_kernel *kernel, const struct tml_kernel_facts *facts,
				  const struct tml_options *options)
{
	TML_TRY(options->kallsyms ? load_given(&kernel->listing, options->kallsyms)
				  : load_found(&kernel->listing, facts, options));
	uint64_t listed =
		facts->anchor_address ? tml_listing_address(&kernel->listing, facts->anchor) : 0;
	kernel->shift = listed ? listed - facts->anchor_address : 0;
	return NULL;
}

/** Whether @p tag, such as "[snd_pcm]", names @p module, such as "/lib/snd-pcm.ko.xz". */
static bool names_module(const char *tag, const char *module)
{
	const char *name = module[0] == '[' ? module + 1 : basename(module);
	size_t size = strcspn(name, ".]");
	for (size_t i = 0; i < size; i++) {
		if (tag[i + 1] != name[i] && !(tag[i + 1] == '_' && name[i] == '-'))
			return false;
	}
	return tag[size + 1] == ']';
}

struct tml_text tml_kernel_find(const struct tml_kernel *kernel, uint64_t address,
				const char *module)
{
	const struct tml_text unknown = { 0 };
	const char *name = tml_listing_find(&kernel->listing, address + kernel->shift);
	if (!name)
		return unknown;
	// In another boot the kernel moves as a whole, but each module moves by itself.
	const char *tag = strchr(name, '[');
	if ((tag && kernel->shift) || (module && !(tag && names_module(tag, module))))
		return unknown;
	return (struct tml_text){ name, strcspn(name, " \t") };
}
