hotline_library(binary USES archive
  LINKS PkgConfig::libelf PkgConfig::libdw PkgConfig::libdeflate PkgConfig::libzstd
        PkgConfig::liblzma PkgConfig::libxxhash PkgConfig::libmd ${IBERTY_LIBRARY})
