hotline_library(tui COLD USES analysis text LINKS ${NCURSES_LIBRARY} ${TINFO_LIBRARY})
