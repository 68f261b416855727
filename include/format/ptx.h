/* The declarations in PTX, and what each uses. */
#ifndef RDCLINK_FORMAT_PTX_H
#define RDCLINK_FORMAT_PTX_H

#include "format/code.h"
#include "format/ptx_text.h"

/* Whether the statement declares a function, or a global or constant variable. The name lasts as
 * long as the statement. */
bool ptx_declaration(const struct ptx_statement *statement, struct device_symbol *symbol);
/* `brief` holds what is not needed afterwards. */
void ptx_read(struct arena *brief, struct bytes ptx, struct code_builder *builder);

#endif
