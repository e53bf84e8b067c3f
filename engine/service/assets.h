/* The files that embed.py builds into the program. */
#ifndef WEIR_SERVICE_ASSETS_H
#define WEIR_SERVICE_ASSETS_H

/* The text of the file with that name, which has no folder, or NULL. */
const char *asset_text(const char *name);

#endif
