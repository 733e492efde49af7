#include "assets/assets.h"

const struct tml_asset *tml_asset_find(const char *path)
{
	for (const struct tml_asset *asset = tml_assets; asset->path; asset++) {
		if (strcmp(asset->path, path) == 0)
			return asset;
	}
	return NULL;
}
