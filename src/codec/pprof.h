/** The field numbers that the reader and the writer use of pprof's profile.proto. */
#pragma once

enum tml_pprof_profile_field {
	TML_PPROF_SAMPLE_TYPE = 1,
	TML_PPROF_SAMPLE = 2,
	TML_PPROF_MAPPING = 3,
	TML_PPROF_LOCATION = 4,
	TML_PPROF_FUNCTION = 5,
	TML_PPROF_STRING = 6,
	TML_PPROF_DURATION_NANOS = 10,
	TML_PPROF_PERIOD_TYPE = 11,
	TML_PPROF_COMMENT = 13,
	TML_PPROF_DEFAULT_SAMPLE_TYPE = 14,
};

/** Of a mapping, a location or a function. */
enum {
	TML_PPROF_ID = 1
};

enum tml_pprof_value_type_field {
	TML_PPROF_TYPE_NAME = 1,
	TML_PPROF_TYPE_UNIT = 2,
};

enum tml_pprof_sample_field {
	TML_PPROF_SAMPLE_LOCATION = 1,
	TML_PPROF_SAMPLE_VALUE = 2,
	TML_PPROF_SAMPLE_LABEL = 3,
};

enum tml_pprof_label_field {
	TML_PPROF_LABEL_KEY = 1,
	TML_PPROF_LABEL_TEXT = 2,
	TML_PPROF_LABEL_NUMBER = 3,
};

enum tml_pprof_mapping_field {
	TML_PPROF_MAPPING_START = 2,
	TML_PPROF_MAPPING_OFFSET = 4,
	TML_PPROF_MAPPING_FILE = 5,
	TML_PPROF_MAPPING_HAS_FUNCTIONS = 7,
};

enum tml_pprof_location_field {
	TML_PPROF_LOCATION_MAPPING = 2,
	TML_PPROF_LOCATION_ADDRESS = 3,
	TML_PPROF_LOCATION_LINE = 4,
};

enum tml_pprof_line_field {
	TML_PPROF_LINE_FUNCTION = 1,
	TML_PPROF_LINE_NUMBER = 2,
};

enum tml_pprof_function_field {
	TML_PPROF_FUNCTION_NAME = 2,
	TML_PPROF_FUNCTION_SYSTEM_NAME = 3,
	TML_PPROF_FUNCTION_FILE = 4,
	TML_PPROF_FUNCTION_LINE = 5,
};
