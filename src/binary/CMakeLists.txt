hotline_library(binary USES base
  LINKS PkgConfig::libelf PkgConfig::libdw PkgConfig::libdeflate PkgConfig::libzstd
        PkgConfig::liblzma PkgConfig::libxxhash PkgConfig::libmd ${IBERTY_LIBRARY})
