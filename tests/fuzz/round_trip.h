/** Reading and exporting in memory, for targets that hold the two against each other. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "export/export.h"
#include "fuzz/fuzz.h"
#include "model/format.h"

static inline bool read_profile(const struct tml_profile_format *format, struct tml_text text,
				struct tml_profile *profile)
{
	const struct tml_content content = { "input", text.size, text.size ? text.data : "",
					     .fd = -1 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = format->read(&content, &(struct tml_options){ 0 }, profile);
	if (!err)
		err = tml_profile_check(profile, content.path);
	return !err && profile->measures.count;
}

/** Takes @p fd, and undoes any gzip. */
static inline void load(int fd, struct tml_buf *ret)
{
	require(lseek(fd, 0, SEEK_SET) == 0);
	gzFile file = gzdopen(fd, "r");
	char chunk[1 << 12];
	for (int size; (size = gzread(file, chunk, sizeof(chunk))) > 0;)
		tml_buf_put(ret, chunk, (size_t)size);
	require(gzclose(file) == Z_OK && !ret->failed);
}

static inline bool export_version(const struct tml_exporter *exporter, const char *oak_version,
				  const struct tml_source *source, struct tml_buf *ret)
{
	const struct tml_request everything = { TML_ALL_TIME, .oak_version = oak_version };
	TML_AUTO(tml_output_deinit)
	struct tml_output out = { memfd_create("export", 0), .name = "export" };
	TML_AUTO(tml_error_drop) struct tml_error *err = exporter->write(source, &everything, &out);
	require(!tml_output_flush(&out));
	load(out.fd, ret);
	return !err;
}

static inline bool export(const struct tml_exporter *exporter, const struct tml_source *source,
			  struct tml_buf *ret)
{
	return export_version(exporter, NULL, source, ret);
}
