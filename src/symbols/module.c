#include "symbols/module.h"

#include <inttypes.h>

#include "base/mishap.h"
#include "symbols/jit.h"

static void *require(struct tml_modules *self, void *memory)
{
	self->namer.stacks->failed |= !memory;
	return memory;
}

static uint32_t name_of(struct tml_modules *self, const char *text)
{
	return tml_stacks_add_name(self->namer.stacks, tml_text_of(text));
}

struct tml_module *tml_modules_get(struct tml_modules *self, enum tml_module_kind kind,
				   const char *path, struct tml_build_id id)
{
	struct tml_buf *text = &self->namer.text;
	tml_buf_put(text, path, strlen(path) + 1);
	tml_buf_put(text, &id, sizeof(id));
	tml_buf_putc(text, (char)kind);
	uint32_t key = text->failed ? 0 : tml_intern_add(&self->keys, tml_buf_text(text));
	text->size = 0;
	if (!key || !tml_vec_cover(&self->list, key - 1))
		return require(self, NULL);
	struct tml_module **module = &self->list.data[key - 1];
	if (!*module && (*module = tml_arena_alloc(&self->arena, sizeof(**module))))
		**module = (struct tml_module){ tml_intern_text(&self->keys, key).data, kind,
						.id = id };
	return require(self, *module);
}

static void load_binary(struct tml_modules *self, struct tml_module *module)
{
	struct tml_module_file *file = require(self, tml_arena_alloc(&self->arena, sizeof(*file)));
	if (!file)
		return;
	module->file = file;
	file->binary = (struct tml_binary){
		self->options,
		module->path,
		module->id,
		.may_use_own_vdso = strcmp(module->path, TML_VDSO) == 0 &&
				    tml_kernel_is_running(&self->kernel_facts, self->options),
	};
	file->debuginfo = (struct tml_debuginfo){ &self->namer, &file->symtab,
						  .module = name_of(self, module->path) };
	tml_binary_open(&file->binary);
	if (file->binary.module) {
		tml_symtab_read(&file->symtab, &file->binary);
		tml_debuginfo_open(&file->debuginfo, &file->binary);
	}
	self->namer.stacks->failed |= file->binary.failed || file->symtab.failed;
	tml_keep_first(&self->error, TML_TAKE(file->binary.mishap));
}

static void describe_binary(struct tml_modules *self, struct tml_module *module, uint64_t offset)
{
	if (!module->is_loaded)
		load_binary(self, module);
	struct tml_module_file *file = module->file;
	uint64_t address;
	if (!file || !tml_binary_address(&file->binary, offset, &address))
		return;
	const char *symbol = tml_symtab_find(&file->symtab, address);
	if (symbol && tml_jit_is_image(module->path)) {
		tml_namer_add_function(&self->namer, tml_jit_function(&self->namer, symbol));
		return;
	}
	bool is_v8_builtin = symbol && tml_after_prefix(symbol, "Builtins_");
	if (!is_v8_builtin)
		tml_debuginfo_describe(&file->debuginfo, address, symbol);
	if (!symbol || self->namer.frames.count)
		return;
	struct tml_function function = { tml_namer_symbol(&self->namer, symbol),
					 file->debuginfo.module,
					 .kind = is_v8_builtin ? TML_CODE_RUNTIME
							       : TML_CODE_PROGRAM };
	tml_namer_add_function(&self->namer, function);
}

static void load_jit(struct tml_modules *self, struct tml_module *module)
{
	if (self->are_names_told) {
		self->namer.stacks->failed |= !tml_areas_seal(&module->jit_map.areas);
		return;
	}
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_jit_load(self->options, module->path, &module->jit_map);
	if (!err)
		return;
	tml_listing_deinit(&module->jit_map);
	if (tml_is_mishap(err))
		tml_keep_first(&self->error, TML_TAKE(err));
	else
		tml_warn(&self->options->monitor, "%s", tml_error_message(err));
}

static void describe_jit(struct tml_modules *self, struct tml_module *module, uint64_t address)
{
	if (!module->is_loaded)
		load_jit(self, module);
	const char *name = tml_listing_find(&module->jit_map, address);
	if (name)
		tml_namer_add_function(&self->namer, tml_jit_function(&self->namer, name));
}

void tml_modules_load_kernel(struct tml_modules *self)
{
	if (self->has_kernel || (self->are_names_told && !self->options->kallsyms))
		return;
	self->has_kernel = true;
	struct tml_error *err = tml_kernel_init(&self->kernel, &self->kernel_facts, self->options);
	if (err)
		tml_listing_deinit(&self->kernel.listing);
	tml_keep_first(&self->error, err);
}

static void add_kernel_function(struct tml_modules *self, struct tml_text name, const char *module)
{
	TML_AUTO_FREE char *symbol =
		name.size ? require(self, strndup(name.data, name.size)) : NULL;
	if (!symbol)
		return;
	struct tml_function function = { tml_namer_symbol(&self->namer, symbol),
					 name_of(self, module), .kind = TML_CODE_RUNTIME };
	tml_namer_add_function(&self->namer, function);
}

static void describe_kernel(struct tml_modules *self, struct tml_module *module, uint64_t address)
{
	tml_modules_load_kernel(self);
	bool is_loadable = strcmp(module->path, TML_KERNEL_MODULE) != 0;
	struct tml_text name =
		tml_kernel_find(&self->kernel, address, is_loadable ? module->path : NULL);
	add_kernel_function(self, name, module->path);
}

static void describe_stub(struct tml_modules *self, const char *path)
{
	const char *tab = strrchr(path, '\t');
	add_kernel_function(self, (struct tml_text){ path, (size_t)(tab - path) }, tab + 1);
}

/** Makes a site of the namer's frames. */
static struct tml_site *add_site(struct tml_modules *self, struct tml_module *module,
				 uint64_t offset)
{
	size_t count = self->namer.frames.count;
	self->namer.frames.count = 0;
	struct tml_site *site =
		tml_arena_alloc(&self->arena, sizeof(*site) + count * sizeof(uint32_t));
	if (!site || !tml_map_set_pointer(&module->sites, offset, site))
		return require(self, NULL);
	*site = (struct tml_site){ module, offset, .frame_count = (uint32_t)count };
	for (size_t i = 0; i < count; i++)
		site->frames[i] = self->namer.frames.data[count - 1 - i];
	return site;
}

struct tml_site *tml_modules_known_site(struct tml_modules *self, struct tml_module *module,
					uint64_t offset)
{
	struct tml_site *site = tml_map_get_pointer(&module->sites, offset);
	if (site)
		return site->is_unknown ? NULL : site;
	switch (module->kind) {
	case TML_MODULE_BINARY:
		describe_binary(self, module, offset);
		break;
	case TML_MODULE_JIT:
		describe_jit(self, module, offset);
		break;
	case TML_MODULE_KERNEL:
		describe_kernel(self, module, offset);
		break;
	case TML_MODULE_KERNEL_STUB:
		describe_stub(self, module->path);
		break;
	case TML_MODULE_NOWHERE:
		break;
	}
	module->is_loaded = true;
	return self->namer.frames.count ? add_site(self, module, offset) : NULL;
}

struct tml_site *tml_modules_unknown_site(struct tml_modules *self, struct tml_module *module,
					  uint64_t offset)
{
	struct tml_site *site = tml_map_get_pointer(&module->sites, offset);
	if (site)
		return site;
	const char *path = module->kind == TML_MODULE_JIT ? TML_JIT_MODULE : module->path;
	tml_buf_puts(&self->namer.text, basename(path));
	// Most such addresses are data that a broken chain of frame pointers led to.
	if (module->kind != TML_MODULE_NOWHERE)
		tml_buf_printf(&self->namer.text, "+0x%" PRIx64, offset - module->base);
	struct tml_function function = { tml_namer_take_text(&self->namer), name_of(self, path),
					 .kind = module->kind == TML_MODULE_KERNEL
							 ? TML_CODE_RUNTIME
							 : TML_CODE_PROGRAM };
	tml_namer_add_function(&self->namer, function);
	site = add_site(self, module, offset);
	if (site)
		site->is_unknown = true;
	module->unknown_count++;
	return site;
}

const struct tml_cfi_rule *tml_modules_rule(struct tml_modules *self, struct tml_site *site,
					    enum tml_arch arch)
{
	if (tml_likely(site->has_sought_rule))
		return site->rule;
	site->has_sought_rule = true;
	struct tml_module_file *file = site->module->file;
	uint64_t address;
	if (file && tml_binary_address(&file->binary, site->offset, &address)) {
		site->rule = tml_cfi_rule_compile(&file->binary, arch, address, &self->arena);
		self->namer.stacks->failed |= file->binary.failed;
		tml_keep_first(&self->error, TML_TAKE(file->binary.mishap));
	}
	return site->rule;
}

static void module_deinit(struct tml_module *module)
{
	tml_map_deinit(&module->sites);
	tml_listing_deinit(&module->jit_map);
	if (module->file) {
		tml_debuginfo_deinit(&module->file->debuginfo);
		tml_symtab_deinit(&module->file->symtab);
		tml_binary_close(&module->file->binary);
	}
}

void tml_modules_deinit(struct tml_modules *self)
{
	tml_vec_each(module, &self->list) {
		if (*module)
			module_deinit(*module);
	}
	tml_vec_deinit(&self->list);
	tml_intern_deinit(&self->keys);
	tml_listing_deinit(&self->kernel.listing);
	tml_error_destroy(self->error);
	tml_buf_deinit(&self->namer.text);
	tml_vec_deinit(&self->namer.frames);
	tml_arena_deinit(&self->arena);
}
