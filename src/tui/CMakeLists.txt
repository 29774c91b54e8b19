hotline_library(tui USES analysis text LINKS ${NCURSES_LIBRARY} ${TINFO_LIBRARY})
