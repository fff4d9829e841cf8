// Protects Go's signal handlers from libraries that replace them.

#ifndef GPUDSP_SIGNALS_H
#define GPUDSP_SIGNALS_H

// Calls to these come in pairs, which may overlap on different threads.
void gpudsp_save_signals(void);
void gpudsp_restore_signals(void);

#endif
