#include "symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"
#include "base/mishap.h"
#include "symbols/places.h"

static void drop_elf(Elf **elf)
{
	elf_end(*elf);
}

static bool wants_debuginfod(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	return urls && *urls;
}

/** Returns -1 and sets errno, unless @p path is a regular file. It never opens a device. */
static int open_regular(struct tml_binary *binary, const char *path)
{
	struct stat status;
	errno = ENOENT;
	bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	int fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	if (fd < 0 && tml_errno_is_mishap(errno))
		tml_keep_first(&binary->mishap, tml_error_os(errno, "cannot open %s", path));
	return fd;
}

static struct tml_build_id id_of(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
	return tml_build_id_of(bytes, size > 0 ? (size_t)size : 0);
}

static bool has_id(Elf *elf, const struct tml_build_id *wanted)
{
	struct tml_build_id id = id_of(elf);
	return tml_build_id_equal(&id, wanted);
}

static bool has_checksum(Elf *elf, uint32_t checksum)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);
	return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static void reject(struct tml_binary *binary, const char *path, const char *why, int errnum)
{
	if (binary->rejected_path)
		return;
	binary->rejected_path = strdup(path);
	binary->rejection = why;
	binary->rejection_errno = errnum;
	binary->failed |= !binary->rejected_path;
}

/** Takes @p elf, and keeps it if it is the recorded binary. */
static void offer(struct tml_binary *binary, const char *path, Elf *elf)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		reject(binary, path, "is no ELF program or library", 0);
	else if (binary->id.size && !has_id(elf, &binary->id))
		reject(binary, path, "has another build ID than the file that ran", 0);
	else if (!(binary->path = strdup(path)))
		binary->failed = true;
	else
		binary->elf = TML_TAKE(elf);
	elf_end(elf);
}

/** Closes @p fd: a recording of a whole machine has more binaries than we may have descriptors. */
static void offer_file(struct tml_binary *binary, const char *path, int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	elf_cntl(elf, ELF_C_FDREAD);
	tml_close(&fd);
	offer(binary, path, elf);
}

static void try_files(struct tml_binary *binary)
{
	TML_AUTO(tml_places_deinit) struct tml_places places = { .options = binary->options };
	tml_places_add_recorded(&places, binary->recorded_path);
	tml_places_add_cached(&places, &binary->id, "/elf");
	tml_places_add_cached(&places, &binary->id, "/vdso");
	tml_places_add_cached(&places, &binary->id, "");
	tml_places_add_installed(&places, &binary->id, "");
	if (binary->options->symfs && binary->id.size) // a name alone could be that of any file
		tml_places_add(&places, "%s/%s", binary->options->symfs,
			       basename(binary->recorded_path));
	binary->failed |= places.failed;
	for (size_t i = 0; i < places.paths.count && !binary->elf; i++) {
		const char *path = places.paths.data[i];
		int fd = open_regular(binary, path);
		if (fd >= 0)
			offer_file(binary, path, fd);
		else if (errno != ENOENT && errno != ENOTDIR)
			reject(binary, path, NULL, errno);
	}
}

/** The kernel maps the whole of that file into us, and its section headers come last. */
static void try_own_vdso(struct tml_binary *binary)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header || !(binary->id.size || binary->may_use_own_vdso))
		return;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	binary->image = malloc(size);
	binary->failed |= !binary->image;
	if (binary->image)
		offer(binary, "this machine's " TML_VDSO,
		      elf_memory(memcpy(binary->image, header, size), size));
}

static void try_debuginfod(struct tml_binary *binary)
{
	static char *no_folders = "";
	static const Dwfl_Callbacks callbacks = { .debuginfo_path = &no_folders };
	Dwfl *dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl ? dwfl_report_module(dwfl, "", 0, 1) : NULL;
	binary->failed |= !module;
	if (module &&
	    dwfl_module_report_build_id(module, binary->id.bytes, binary->id.size, 0) == 0) {
		TML_AUTO_FREE char *path = NULL;
		TML_AUTO(drop_elf) Elf *elf = NULL;
		void *context = NULL;
		int fd = dwfl_build_id_find_elf(module, &context, "", 0, &path, &elf);
		if (fd >= 0)
			offer_file(binary, path ? path : "what debuginfod sent", fd);
	}
	dwfl_end(dwfl);
}

/** Adds the places for the file that a .gnu_debuglink or .gnu_debugaltlink section names. */
static void add_linked(struct tml_places *places, const struct tml_binary *binary, const char *link)
{
	if (link[0] == '/') {
		tml_places_add_recorded(places, link);
		return;
	}
	int found = (int)(basename(binary->path) - binary->path);
	int recorded = (int)(basename(binary->recorded_path) - binary->recorded_path);
	tml_places_add(places, "%.*s%s", found, binary->path, link);
	tml_places_add(places, "%.*s.debug/%s", found, binary->path, link);
	tml_places_add(places, "%s/usr/lib/debug%.*s%s", tml_places_root(places), recorded,
		       binary->recorded_path, link);
}

/** libdwfl asks for the binary's debug file, and then for the file that dwz split off that. */
static struct tml_build_id wanted_debug_id(const struct tml_binary *binary, Dwfl_Module *module)
{
	Dwarf_Addr bias;
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias == (Dwarf_Addr)-1)
		return id_of(binary->elf);
	const char *name;
	const void *bytes = NULL;
	ssize_t size =
		dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &bias), &name, &bytes);
	return tml_build_id_of(bytes, size > 0 ? (size_t)size : 0);
}

static int find_debuginfo(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			  const char *path, const char *link, GElf_Word checksum, char **ret_path)
{
	struct tml_binary *binary = *context;
	struct tml_build_id id = wanted_debug_id(binary, module);
	TML_AUTO(tml_places_deinit) struct tml_places places = { .options = binary->options };
	tml_places_add_installed(&places, &id, ".debug");
	tml_places_add_cached(&places, &id, "/debug");
	if (link)
		add_linked(&places, binary, link);
	binary->failed |= places.failed;
	tml_vec_each(place, &places.paths) {
		int fd = strcmp(*place, binary->path) == 0 ? -1 : open_regular(binary, *place);
		TML_AUTO(drop_elf) Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
		if (elf && (id.size ? has_id(elf, &id) : has_checksum(elf, checksum))) {
			*ret_path = strdup(*place);
			binary->failed |= !*ret_path;
			return fd;
		}
		tml_close(&fd);
	}
	// This knows no symfs, and loads libcurl whether or not there is a server to ask.
	return wants_debuginfod() ? dwfl_standard_find_debuginfo(module, context, name, base, path,
								 link, checksum, ret_path)
				  : -1;
}

static int hand_over_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			 char **ret_path, Elf **ret)
{
	(void)module, (void)name, (void)base;
	struct tml_binary *binary = *context;
	*ret_path = strdup(binary->path);
	binary->failed |= !*ret_path;
	*ret = binary->elf;
	binary->is_handed_over = true;
	return -1;
}

static void report_to_libdwfl(struct tml_binary *binary)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = hand_over_elf,
						  .find_debuginfo = find_debuginfo };
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			binary->failed |= !tml_vec_push(&binary->segments, segment);
	}
	binary->dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module =
		binary->dwfl ? dwfl_report_module(binary->dwfl, "", 0, UINT64_MAX) : NULL;
	if (!module) {
		binary->failed = true;
		return;
	}
	void **context;
	dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = binary;
	dwfl_report_end(binary->dwfl, NULL, NULL);
	if (dwfl_module_getelf(module, &binary->bias))
		binary->module = module;
	else
		reject(binary, binary->path, "is a damaged ELF file", 0);
}

void tml_binary_open(struct tml_binary *binary)
{
	elf_version(EV_CURRENT);
	try_files(binary);
	if (!binary->elf && strcmp(binary->recorded_path, TML_VDSO) == 0)
		try_own_vdso(binary);
	if (!binary->elf && binary->id.size && wants_debuginfod())
		try_debuginfod(binary);
	if (binary->elf)
		report_to_libdwfl(binary);
}

bool tml_binary_address(const struct tml_binary *binary, uint64_t offset, uint64_t *ret)
{
	tml_vec_each(segment, &binary->segments) {
		if (binary->module && offset - segment->p_offset < segment->p_filesz) {
			*ret = offset - segment->p_offset + segment->p_vaddr + binary->bias;
			return true;
		}
	}
	return false;
}

void tml_binary_close(struct tml_binary *binary)
{
	dwfl_end(binary->dwfl);
	if (!binary->is_handed_over)
		elf_end(binary->elf);
	tml_vec_deinit(&binary->segments);
	free(binary->path);
	free(binary->image);
	free(binary->rejected_path);
	tml_error_destroy(binary->mishap);
}
