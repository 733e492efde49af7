/** XML as a stream of tags, with limits. No document type is allowed, so no entity is expanded. */
#pragma once

#include "base/content.h"
#include "model/profile.h"

enum {
	TML_XML_MAX_DEPTH = 64,
	TML_XML_MAX_TOKEN_MIB = 4, /**< Of a tag, or of the text between two. */
};

/** What a handler may use of the parser. */
struct tml_xml {
	const char *path;
	unsigned depth; /**< Of the element that starts or ends. The root's is 1. */
};

struct tml_xml_handler {
	const char *root; /**< Any other root is TML_ERROR_FORMAT. */
	/** @p attributes are names and values in turn, then NULL. */
	struct tml_error *(*start)(void *context, const struct tml_xml *xml, const char *name,
				   const char **attributes);
	/** @p text is what followed the last tag, less white space at its ends. */
	struct tml_error *(*end)(void *context, const struct tml_xml *xml, const char *name,
				 const char *text);
};

/** Stops at a handler's first error. Broken XML ends it too, and is damage to @p profile. */
struct tml_error *tml_xml_parse(const struct tml_content *content,
				const struct tml_options *options, struct tml_profile *profile,
				const struct tml_xml_handler *handler, void *context);

/** "PATH: line N: ..." */
TML_NEW_ERROR struct tml_error *tml_xml_error(const struct tml_xml *xml, enum tml_error_code code,
					      const char *format, ...) TML_PRINTF(3, 4);

/** The same as TML_ERROR_DAMAGED, with the remedy that all damage has. */
#define tml_xml_damage(xml, ...) \
	tml_error_suffix(tml_xml_error(xml, TML_ERROR_DAMAGED, __VA_ARGS__), "; export it again")

/** The value of an attribute, or NULL. */
static inline const char *tml_xml_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2) {
		if (**attributes == *name && strcmp(*attributes, name) == 0)
			return attributes[1];
	}
	return NULL;
}

static inline bool tml_xml_is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/** Reads decimal digits, and advances past them. False if there are none, or too many. */
bool tml_xml_take_number(const char **pos, uint64_t *ret);

/** Reads all of @p text, which may be NULL, as a decimal number of at most INT64_MAX. */
bool tml_xml_number(const char *text, uint64_t *ret);
