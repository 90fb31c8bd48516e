// SPDX-License-Identifier: GPL-2.0-only
#include "estimate/hardware.h"

#include <math.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"

#define FORMAT	       "perf-bpf machine"
#define FORMAT_VERSION 1
#define FILE_MAX       MIB
#define DECIMALS       2

#define CALIBRATE_HINT HINT "'perf-bpf calibrate -o FILE' writes one"

/* The typical values are about those of the machine that the model was compared with. */
const struct parameter_info parameters[NR_PARAMETERS] = {
	[HW_GHZ] = { "ghz", 0.1, 20, 3.3 },
	[HW_WIDTH] = { "instructions_per_cycle", 0.25, 16, 5.8 },
	[HW_L1_KIB] = { "l1_kib", 1, 1024, 32 },
	[HW_L2_KIB] = { "l2_kib", 1, 65536, 512 },
	[HW_L3_KIB] = { "l3_kib", 1, 1048576, 8192 },
	[HW_L1] = { "l1_cycles", 1, 100, 4 },
	[HW_L2] = { "l2_cycles", 1, 1000, 12 },
	[HW_L3] = { "l3_cycles", 1, 10000, 45 },
	[HW_MEMORY] = { "memory_cycles", 1, 10000, 400 },
	[HW_TRANSFER] = { "transfer_cycles", 1, 10000, 160 },
	[HW_PAGE_WALK] = { "page_walk_cycles", 0, 10000, 65 },
	[HW_FORWARDING] = { "store_forwarding_cycles", 0, 100, 6.5 },
	[HW_STACK_FORWARDING] = { "stack_forwarding_cycles", 0, 100, 0 },
	[HW_BRANCH_MISS] = { "branch_miss_cycles", 0, 1000, 17 },
	[HW_TAKEN_BRANCH] = { "taken_branch_cycles", 0, 100, 1.2 },
	[HW_RETURN] = { "return_cycles", 0, 1000, 25 },
	[HW_INDIRECT] = { "indirect_branch_cycles", 0, 1000, 30 },
	[HW_DIVISION] = { "division_cycles", 1, 1000, 8 },
	[HW_ATOMIC] = { "atomic_cycles", 1, 1000, 6 },
	[HW_CLOCK] = { "clock_cycles", 0, 100000, 20 },
	[HW_OVERLAP] = { "overlap_cycles", 0, 1000, 50 },
};

static bool is_known_key(const char *key)
{
	for (int i = 0; i < NR_PARAMETERS; i++) {
		if (streq(key, parameters[i].key))
			return true;
	}
	return streq(key, "format") || streq(key, "version") || streq(key, "name");
}

static int check_header(json_t *json, const char *path)
{
	const char *format = json_string_value(json_object_get(json, "format"));

	if (!format || !streq(format, FORMAT))
		return pr_err(-EINVAL, "'%s' is not the description of a machine" CALIBRATE_HINT,
			      path);
	if (json_number_value(json_object_get(json, "version")) != FORMAT_VERSION)
		return pr_err(
			-EINVAL,
			"'%s' is not of version %d, which is the one that this perf-bpf reads" CALIBRATE_HINT,
			path, FORMAT_VERSION);
	json__for_each_member(json, key, value) {
		if (!is_known_key(key))
			return pr_err(-EINVAL,
				      "'%s' has the unknown key '%.100s'" HINT
				      "'man perf-bpf-calibrate' lists the keys",
				      path, key);
	}
	return 0;
}

static int read_name(struct hardware *hardware, const json_t *json, const char *path)
{
	const char *name = json_string_value(json_object_get(json, "name"));

	if (!name || strlen(name) > HARDWARE_NAME_MAX)
		return pr_err(-EINVAL,
			      "'%s' needs a \"name\", which is a string of at most %d bytes", path,
			      HARDWARE_NAME_MAX);
	snprintf(hardware->name, sizeof(hardware->name), "%s", name);
	return 0;
}

static int read_numbers(struct hardware *hardware, const json_t *json, const char *path)
{
	const double scale = pow(10, DECIMALS);

	for (int i = 0; i < NR_PARAMETERS; i++) {
		const struct parameter_info *info = &parameters[i];
		const json_t *item = json_object_get(json, info->key);
		double value = json_number_value(item);

		if (!json_is_number(item) || value < info->least || value > info->most)
			return pr_err(
				-EINVAL,
				"'%s' needs \"%s\", as a number from %g to %.0f without quotes" HINT
				"a typical value is %g",
				path, info->key, info->least, info->most, info->typical);
		hardware->of[i] = round(value * scale) / scale;
	}
	return 0;
}

int hardware__parse(struct hardware *hardware, struct blob *text, const char *path)
{
	json_auto_t *json = NULL;
	json_error_t error;

	if (blob__to_text(text))
		return pr_err(-EINVAL,
			      "'%s' is not text, so it describes no machine" CALIBRATE_HINT, path);
	json = json_loadb(text->data, text->len, JSON_REJECT_DUPLICATES, &error);
	if (!json)
		return pr_err(-EINVAL, "'%s' is not valid JSON: line %d: %s" CALIBRATE_HINT, path,
			      error.line, error.text);
	return first_of(check_header(json, path), read_name(hardware, json, path),
			read_numbers(hardware, json, path));
}

int hardware__read(struct hardware *hardware, const char *path)
{
	__cleanup(blob__exit) struct blob text = {};

	if (path)
		return blob__read(&text, path, "machine description", FILE_MAX) ?:
			       hardware__parse(hardware, &text, path);
	*hardware = (struct hardware){ .name = "a typical server" };
	for (int i = 0; i < NR_PARAMETERS; i++)
		hardware->of[i] = parameters[i].typical;
	return 0;
}

json_t *hardware__to_json(const struct hardware *hardware)
{
	json_t *json = json_pack("{s:s s:i s:o}", "format", FORMAT, "version", FORMAT_VERSION,
				 "name", json__text(hardware->name));

	for (int i = 0; i < NR_PARAMETERS; i++)
		json_object_set_new(json, parameters[i].key,
				    json__rounded(hardware->of[i], DECIMALS));
	return json;
}

char *hardware__describe(const struct hardware *hardware)
{
	u64 hash = HASH_START;

	for (int i = 0; i < NR_PARAMETERS; i++) {
		s64 value = llround(hardware->of[i] * pow(10, DECIMALS));

		hash = hash__add(hash, &value, sizeof(value));
	}
	return xasprintf("%s (model %d, %08x)", hardware->name, MODEL_VERSION, (u32)hash);
}
