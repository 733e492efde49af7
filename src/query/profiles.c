#include "query/profiles.h"

#include "base/mishap.h"
#include "profile/coverage.h"
#include "read/energy/reader.h"
#include "read/folded/reader.h"
#include "read/ftrace/reader.h"
#include "read/oak/reader.h"
#include "read/perf/reader.h"
#include "read/pprof/reader.h"
#include "read/speedscope/reader.h"
#include "read/v8/reader.h"
#include "read/xctrace/reader.h"

// The only lists of these formats. The first that is sure wins.
static const struct tml_profile_format *const profile_formats[] = {
	&tml_perf_format,
	&tml_trace_dat_format,
	&tml_oak_format,
	&tml_speedscope_format,
	&tml_chrome_trace_format,
	&tml_cpuprofile_format,
	&tml_xctrace_format,
	&tml_ftrace_text_format,
	&tml_pprof_format,
	&tml_folded_format,
	NULL,
};

static const struct tml_profile_format *const energy_formats[] = { &tml_energy_log_format, NULL };

enum {
	MAX_LISTED_FILES = 10
};

/** A source, and the profile that it gets once that is whole. */
struct loader {
	struct tml_source *source;
	struct tml_profile *profile;
	struct tml_source *trace; // instead, if the one run turns out to be a file of events
};

static void loader_deinit(struct loader *self)
{
	tml_profile_destroy(self->profile);
	tml_source_close(self->trace);
}

struct choice {
	const struct tml_profile_format *format; // or NULL
	enum tml_match match;
};

static struct tml_error *sniff(const struct tml_content *content,
			       const struct tml_profile_format *const *formats, struct choice *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	TML_TRY(tml_content_append(content, 0, TML_SNIFF_SIZE, &head));
	for (*ret = (struct choice){ 0 }; *formats && ret->match != TML_MATCH_SURE; formats++) {
		enum tml_match match = (*formats)->sniff(tml_buf_text(&head));
		if (match == TML_MATCH_NOMEM)
			return tml_error_nomem();
		if (match > ret->match)
			*ret = (struct choice){ *formats, match };
	}
	return NULL;
}

/** The format of a file that lies among others, or NULL. One that cannot be read has none. */
static struct tml_error *sure_format(const struct tml_file *file,
				     const struct tml_profile_format **ret)
{
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	TML_TRY(tml_only_mishap(
		tml_content_open(file, 2 * TML_SNIFF_SIZE, &(struct tml_monitor){ 0 }, &content)));
	struct choice choice = { 0 };
	if (content.fd >= 0)
		TML_TRY(tml_only_mishap(sniff(&content, profile_formats, &choice)));
	*ret = choice.match == TML_MATCH_SURE ? choice.format : NULL;
	return NULL;
}

/** Finds the one file of an operand, or else its one profile; or NULL. */
static struct tml_error *find_run(const struct tml_input *input, size_t operand, const char *path,
				  const struct tml_monitor *monitor, const struct tml_file **ret)
{
	size_t count = 0;
	for (size_t i = 0; i < input->file_count; i++)
		count += input->files[i].operand == operand;
	bool is_alone = count == 1, has_trace = false;
	TML_AUTO(tml_buf_deinit) struct tml_buf names = { 0 };
	*ret = NULL;
	count = 0;
	for (const struct tml_file *file = input->files; file != input->files + input->file_count;
	     file++) {
		TML_TRY(tml_check_cancel(monitor));
		if (file->operand != operand)
			continue;
		const struct tml_profile_format *format = NULL;
		if (!is_alone)
			TML_TRY(sure_format(file, &format));
		if (!is_alone && !format)
			continue;
		has_trace |= format && !format->read;
		*ret = file;
		if (++count <= MAX_LISTED_FILES)
			tml_buf_printf(&names, "%s%s", count > 1 ? ", " : "", file->path);
	}
	if (count < 2)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "%s: it holds %zu %s: %s%s; give one%s", path, count,
			     has_trace ? "traces or profiles" : "profiles", tml_buf_string(&names),
			     count > MAX_LISTED_FILES ? "..." : "",
			     has_trace ? "" : ", and add others with --with");
}

/** A bundle is refused, unless @p run, which may be NULL, is a profile that lies beside or in it.
 */
static struct tml_error *refuse_bundle(const struct tml_input *input, size_t operand,
				       const char *path, const struct tml_file *run)
{
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_xctrace_refuse_bundle(input, operand, path);
	const struct tml_profile_format *format = NULL;
	if (err && run)
		TML_TRY(sure_format(run, &format));
	return format ? NULL : TML_TAKE(err);
}

/** Opens @p file, and leaves @p ret_format NULL if it has none of the @p formats. */
static struct tml_error *open_file(const struct loader *self, const struct tml_file *file,
				   const struct tml_profile_format *const *formats,
				   struct tml_content *ret,
				   const struct tml_profile_format **ret_format)
{
	const struct tml_options *options = &self->source->options;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_content_open(file, UINT64_MAX, &options->monitor, ret);
	struct choice choice = { 0 };
	if (!err || tml_error_code(err) == TML_ERROR_DAMAGED)
		TML_TRY(sniff(ret, formats, &choice));
	*ret_format = choice.format;
	return choice.format ? tml_profile_damage(self->profile, options, TML_TAKE(err))
			     : TML_TAKE(err);
}

static struct tml_error *open_trace(struct loader *self, const struct tml_file *file,
				    const struct tml_profile_format *format,
				    struct tml_content *content)
{
	TML_TRY(format->open_events(content, &self->source->options, &self->trace));
	if (!self->trace)
		return NULL;
	self->trace->format = format->name;
	self->trace->size = file->size;
	self->trace->identity = file->stamp;
	return NULL;
}

static struct tml_error *add_run(struct loader *self, const struct tml_file *file, bool is_only_run,
				 bool *ret_is_profile)
{
	struct tml_source *source = self->source;
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	const struct tml_profile_format *format;
	TML_TRY(open_file(self, file, profile_formats, &content, &format));
	*ret_is_profile = format;
	if (!format)
		return NULL;
	if (!format->read && !is_only_run)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s: this trace cannot be merged with another input; give it "
				     "alone",
				     file->path);
	if (format->open_events && is_only_run)
		TML_TRY(open_trace(self, file, format, &content));
	if (self->trace || !format->read)
		return NULL;
	if (source->format &&
	    (source->format == tml_oak_format.name) != (format == &tml_oak_format))
		return tml_error_new(TML_ERROR_USAGE,
				     "%s: a report and a sampled profile cannot be merged; export "
				     "the profile with --to oak first",
				     file->path);
	source->format = source->format ? source->format : format->name;
	source->size += file->size;
	TML_TRY(format->read(&content, &source->options, self->profile));
	return tml_profile_end_run(self->profile, file->path);
}

static struct tml_error *add_energy_log(const struct loader *self, const char *path)
{
	const struct tml_options *options = &self->source->options;
	struct tml_profile *profile = self->profile;
	if (profile->bounds.first_ns == TML_NO_TIME)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: the %s have no times, so these readings "
				     "cannot be shared among them; leave out --energy",
				     path,
				     profile->run_count ? "profile's samples" : "trace's events");
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(&path, 1, &options->monitor, &input));
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	const struct tml_profile_format *format = NULL;
	if (input->file_count == 1)
		TML_TRY(open_file(self, input->files, energy_formats, &content, &format));
	if (!format)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: this is no energy log; give one .mcollection, or the "
				     "output of 'perf stat -I' or of Oaklean's Windows sensor "
				     "(MILLISECONDS|NAME|WATTS), as it was written",
				     path);
	profile->logged = TML_NO_BOUNDS;
	if (self->source->recording_count)
		profile->clock_offset_ns = self->source->recordings->clock_offset_ns;
	TML_TRY(format->read(&content, options, profile));
	TML_TRY(tml_check_log_overlaps(profile, path));
	return tml_profile_check(profile, path);
}

/** Adds what the options give beside the runs, and hands the profile over. */
static struct tml_error *finish(struct loader *self)
{
	const struct tml_options *options = &self->source->options;
	if (options->toc && !self->profile->samplers.count)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s: no input is a table from Instruments; leave out --toc",
				     options->toc);
	for (size_t i = 0; i < options->energy_logs.count; i++)
		TML_TRY(add_energy_log(self, options->energy_logs.items[i]));
	TML_TRY(tml_check_coverage(self->profile, &options->monitor));
	self->source->profile = TML_TAKE(self->profile);
	return NULL;
}

static void destroy(struct tml_source *source)
{
	free(source);
}

struct tml_error *tml_profiles_open(const struct tml_input *input, struct tml_strings paths,
				    const struct tml_options *options, struct tml_source **ret,
				    size_t *ret_barren)
{
	static const struct tml_source_ops ops = { .destroy = destroy };
	TML_AUTO(tml_source_drop) struct tml_source *source = malloc(sizeof(*source));
	if (!source)
		return tml_error_nomem();
	*source = (struct tml_source){ &ops, .options = *options };
	TML_AUTO(loader_deinit) struct loader self = { source, .profile = tml_profile_create() };
	if (!self.profile)
		return tml_error_nomem();
	*ret = NULL;
	for (*ret_barren = 0; *ret_barren < paths.count; ++*ret_barren) {
		const char *path = paths.items[*ret_barren];
		const struct tml_file *file;
		bool is_read = false;
		TML_TRY(find_run(input, *ret_barren, path, &options->monitor, &file));
		TML_TRY(refuse_bundle(input, *ret_barren, path, file));
		if (file)
			TML_TRY(add_run(&self, file, paths.count == 1, &is_read));
		if (!is_read || self.trace) {
			*ret = TML_TAKE(self.trace);
			return NULL;
		}
	}
	source->has_bounds = true;
	source->bounds = self.profile->bounds;
	TML_TRY(finish(&self));
	*ret = TML_TAKE(source);
	return NULL;
}

static struct tml_error *load_samples(struct tml_source *source, bool are_losses_told)
{
	if (source->profile || !source->sample_ops)
		return NULL;
	TML_TRY(source->sample_ops->check(source));
	TML_AUTO(loader_deinit) struct loader self = { source, .profile = tml_profile_create() };
	if (!self.profile)
		return tml_error_nomem();
	self.profile->are_losses_told = are_losses_told;
	TML_TRY(source->sample_ops->read(source, self.profile));
	return finish(&self);
}

struct tml_error *tml_source_load_samples(struct tml_source *source)
{
	return load_samples(source, false);
}

struct tml_error *tml_source_load_samples_too(struct tml_source *source)
{
	return load_samples(source, true);
}

static bool may_have_energy(const struct tml_source *source)
{
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		if (tml_recording_is_own(class->recording) && strcmp(class->name, "energy") == 0)
			return true;
	}
	return source->options.energy_logs.count;
}

struct tml_error *tml_source_load_energy(struct tml_source *source)
{
	if (source->energy || !may_have_energy(source))
		return NULL;
	if (tml_source_has_samples(source))
		return tml_source_load_samples(source);
	TML_AUTO(loader_deinit) struct loader self = { source, .profile = tml_profile_create() };
	if (!self.profile)
		return tml_error_nomem();
	TML_TRY(tml_source_bounds(source, &self.profile->bounds));
	for (size_t i = 0; i < source->options.energy_logs.count; i++)
		TML_TRY(add_energy_log(&self, source->options.energy_logs.items[i]));
	source->energy = TML_TAKE(self.profile);
	return NULL;
}

struct tml_error *tml_source_load_stacks(struct tml_source *source)
{
	TML_TRY(tml_source_load_samples(source));
	if (source->profile && !tml_profile_is_report(source->profile))
		return NULL;
	return tml_error_new(
		TML_ERROR_MISSING,
		"%s: it has no sampled stacks, which a flame graph needs; give a profile",
		source->path);
}
