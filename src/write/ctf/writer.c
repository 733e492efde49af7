#include "write/ctf/writer.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/mishap.h"
#include "base/vec.h"
#include "write/ctf/metadata.h"
#include "write/ctf/packet.h"

#define METADATA "metadata"

enum {
	FULL_PACKET_SIZE = 64 << 10
};

struct tml_ctf_outlet {
	struct tml_ctf_writer *writer;
	const char *name;
	struct tml_ctf_packets packets;
	uint64_t latest_ns;
};

struct tml_ctf_writer {
	struct tml_ctf_spec spec;
	uint8_t uuid[TML_CTF_UUID_SIZE];
	struct tml_ctf_layout layout;
	struct tml_ctf_bits scope; // of the event at hand
	const char *path;
	int folder;
	mode_t file_mode;
	bool made_folder;
	TML_VEC(const char *) made_files;
	TML_VEC(struct tml_ctf_outlet *) outlets;
	struct tml_arena arena;
};

static struct tml_error *cannot_make(const char *path)
{
	return tml_error_suffix(tml_error_os(errno, "cannot make %s", path),
				"; name a new folder in one that you can write to");
}

static struct tml_error *claim_folder(struct tml_ctf_writer *self)
{
	self->made_folder = mkdir(self->path, 0777) == 0;
	if (!self->made_folder && errno != EEXIST)
		return cannot_make(self->path);
	bool is_free = self->made_folder || tml_folder_is_empty(self->path);
	if (!is_free && tml_errno_is_mishap(errno))
		return tml_error_os(errno, "cannot read %s", self->path);
	if (!is_free)
		return tml_error_new(TML_ERROR_OS,
				     "%s exists, and is not an empty folder; remove it, or choose "
				     "another name",
				     self->path);
	self->folder = open(self->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return self->folder < 0 ? cannot_make(self->path) : NULL;
}

/** @p name outlives the writer. @p path is for messages. */
static struct tml_error *make_file(struct tml_ctf_writer *self, const char *name, const char *path,
				   int *ret)
{
	*ret = openat(self->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, self->file_mode);
	if (*ret < 0)
		return cannot_make(path);
	return tml_vec_push(&self->made_files, name) ? NULL : tml_error_nomem();
}

static struct tml_error *close_file(int *fd, const char *path)
{
	int result = *fd < 0 ? 0 : close(*fd);
	*fd = -1;
	return result < 0 ? tml_error_os(errno, "cannot write %s", path) : NULL;
}

static struct tml_error *choose_uuid(struct tml_ctf_writer *self)
{
	if (self->spec.uuid)
		memcpy(self->uuid, self->spec.uuid, sizeof(self->uuid));
	else if (getentropy(self->uuid, sizeof(self->uuid)) < 0)
		return tml_error_os(errno, "cannot choose a UUID for %s", self->path);
	// RFC 4122, section 4.4: the version and the variant of a random UUID.
	self->uuid[6] = (self->uuid[6] & 0x0f) | 0x40;
	self->uuid[8] = (self->uuid[8] & 0x3f) | 0x80;
	self->spec.uuid = self->uuid;
	return NULL;
}

static struct tml_error *write_metadata(struct tml_ctf_writer *self)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	if (!tml_ctf_put_tsdl(&text, &self->spec, &self->layout)) {
		text.size = 0;
		tml_ctf_put_json(&text, &self->spec, &self->layout);
	}
	const char *path = tml_arena_printf(&self->arena, "%s/" METADATA, self->path);
	if (text.failed || !path)
		return tml_error_nomem();
	TML_AUTO(tml_close) int fd = -1;
	TML_TRY(make_file(self, METADATA, path, &fd));
	TML_TRY(tml_write_all(fd, path, text.data, text.size));
	return close_file(&fd, path);
}

static struct tml_error *start(struct tml_ctf_writer *self, const char *path)
{
	self->path = tml_arena_strdup(&self->arena, path);
	if (!self->path || !tml_ctf_lay_out(&self->spec, &self->arena, &self->layout))
		return tml_error_nomem();
	TML_TRY(choose_uuid(self));
	TML_TRY(claim_folder(self));
	return write_metadata(self);
}

struct tml_error *tml_ctf_writer_create(const char *path, const struct tml_ctf_spec *spec,
					bool is_private, struct tml_ctf_writer **ret)
{
	struct tml_ctf_writer *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct tml_ctf_writer){ *spec, .folder = -1,
					 .file_mode = is_private ? 0600 : 0666 };
	struct tml_error *err = start(self, path);
	if (err) {
		tml_ctf_writer_remove(self);
		tml_ctf_writer_destroy(self);
		return err;
	}
	*ret = self;
	return NULL;
}

void tml_ctf_writer_destroy(struct tml_ctf_writer *self)
{
	if (!self)
		return;
	tml_vec_each(outlet, &self->outlets)
		tml_ctf_packets_deinit(&(*outlet)->packets);
	tml_close(&self->folder);
	tml_buf_deinit(&self->scope.bytes);
	tml_vec_deinit(&self->outlets);
	tml_vec_deinit(&self->made_files);
	tml_arena_deinit(&self->arena);
	free(self);
}

void tml_ctf_writer_remove(struct tml_ctf_writer *self)
{
	tml_vec_each(name, &self->made_files)
		unlinkat(self->folder, *name, 0);
	if (self->made_folder)
		rmdir(self->path);
}

struct tml_error *tml_ctf_writer_add(struct tml_ctf_writer *self, struct tml_ctf_outlet_spec spec,
				     struct tml_ctf_outlet **ret)
{
	assert(spec.channel < self->spec.channel_count);
	struct tml_ctf_outlet *outlet = tml_arena_alloc(&self->arena, sizeof(*outlet));
	const char *path = tml_arena_printf(&self->arena, "%s/%s", self->path, spec.name);
	if (!outlet || !path || !tml_vec_push(&self->outlets, outlet))
		return tml_error_nomem();
	*outlet = (struct tml_ctf_outlet){
		.writer = self,
		.name = path + strlen(self->path) + 1,
		.packets = { -1, path, &self->spec, spec.channel,
			     (uint64_t)spec.rank << 32 | (self->outlets.count - 1), spec.cpu,
			     .begin_ns = spec.begin_ns },
		.latest_ns = spec.begin_ns,
	};
	tml_ctf_packets_begin(&outlet->packets);
	*ret = outlet;
	return NULL;
}

static struct tml_error *write_packet(struct tml_ctf_outlet *outlet)
{
	struct tml_ctf_writer *writer = outlet->writer;
	struct tml_ctf_packets *packets = &outlet->packets;
	if (packets->fd < 0 && !packets->file_size)
		TML_TRY(make_file(writer, outlet->name, packets->path, &packets->fd));
	if (packets->fd < 0)
		packets->fd = openat(writer->folder, outlet->name, O_WRONLY | O_CLOEXEC);
	if (packets->fd < 0)
		return tml_error_os(errno, "cannot write %s", packets->path);
	TML_TRY(tml_ctf_packets_write(packets, outlet->latest_ns));
	// A draft may have more streams than a process may have descriptors.
	return writer->spec.is_draft ? close_file(&packets->fd, packets->path) : NULL;
}

static struct tml_error *flush(struct tml_ctf_outlet *outlet)
{
	TML_TRY(tml_buf_check(&outlet->packets.open.bytes));
	return tml_ctf_packets_pending(&outlet->packets) ? write_packet(outlet) : NULL;
}

size_t tml_ctf_writer_pending(const struct tml_ctf_writer *self)
{
	size_t size = 0;
	tml_vec_each(outlet, &self->outlets)
		size += tml_ctf_packets_pending(&(*outlet)->packets);
	return size;
}

struct tml_error *tml_ctf_writer_flush(struct tml_ctf_writer *self)
{
	tml_vec_each(outlet, &self->outlets)
		TML_TRY(flush(*outlet));
	return NULL;
}

struct tml_error *tml_ctf_writer_finish(struct tml_ctf_writer *self)
{
	TML_TRY(tml_ctf_writer_flush(self));
	tml_vec_each(outlet, &self->outlets)
		TML_TRY(close_file(&(*outlet)->packets.fd, (*outlet)->packets.path));
	return NULL;
}

struct tml_error *tml_ctf_outlet_prepare(struct tml_ctf_outlet *outlet,
					 const union tml_value **values)
{
	struct tml_ctf_packets *packets = &outlet->packets;
	struct tml_ctf_writer *writer = outlet->writer;
	writer->scope.bytes.size = writer->scope.slack = 0;
	*values = tml_ctf_put_field(&writer->scope,
				    writer->layout.channels[packets->channel].of[TML_SCOPE_PACKET],
				    *values);
	TML_TRY(tml_buf_check(&writer->scope.bytes));
	if (tml_text_equal(tml_buf_text(&writer->scope.bytes), tml_buf_text(&packets->scope.bytes)))
		return tml_ctf_packets_pending(packets) < FULL_PACKET_SIZE ? NULL : flush(outlet);
	TML_TRY(flush(outlet));
	const struct tml_ctf_bits old = packets->scope;
	packets->scope = writer->scope;
	writer->scope = old;
	tml_ctf_packets_begin(packets);
	return NULL;
}

void tml_ctf_outlet_put(struct tml_ctf_outlet *outlet, size_t class_id, uint64_t time_ns,
			const union tml_value *values)
{
	const struct tml_ctf_spec *spec = &outlet->writer->spec;
	assert(class_id < spec->class_count);
	assert(spec->classes[class_id].channel == outlet->packets.channel);
	outlet->latest_ns = TML_MAX(outlet->latest_ns, time_ns);
	struct tml_ctf_bits *out = &outlet->packets.open;
	tml_ctf_put_number(out, class_id, tml_ctf_id_size(spec));
	if (!spec->channels[outlet->packets.channel].is_timeless)
		tml_ctf_put_number(out, outlet->latest_ns, sizeof(time_ns));
	const struct tml_ctf_scopes *scopes = &outlet->writer->layout.classes[class_id];
	for (enum tml_scope scope = TML_SCOPE_COMMON_CONTEXT; scope < TML_SCOPE_COUNT; scope++)
		values = tml_ctf_put_field(out, scopes->of[scope], values);
}

struct tml_error *tml_ctf_outlet_lose(struct tml_ctf_outlet *outlet, uint64_t count,
				      uint64_t end_ns)
{
	TML_TRY(tml_ctf_writer_flush(outlet->writer));
	// Readers find a loss as the difference between two packets.
	if (!outlet->packets.sequence)
		TML_TRY(write_packet(outlet));
	return tml_ctf_outlet_put_gap(
		outlet, (struct tml_ctf_gap){ outlet->latest_ns, end_ns, .lost_events = count });
}

struct tml_error *tml_ctf_outlet_put_gap(struct tml_ctf_outlet *outlet, struct tml_ctf_gap gap)
{
	struct tml_ctf_packets *packets = &outlet->packets;
	TML_TRY(flush(outlet));
	packets->begin_ns = TML_MAX(outlet->latest_ns, gap.begin_ns);
	packets->discarded += gap.lost_events;
	packets->sequence += gap.lost_packets;
	outlet->latest_ns = TML_MAX(packets->begin_ns, gap.end_ns);
	return write_packet(outlet);
}
