hotline_library(binary USES isa
  LINKS PkgConfig::libelf PkgConfig::libdw PkgConfig::libdeflate PkgConfig::libzstd
        PkgConfig::liblzma PkgConfig::libxxhash ${IBERTY_LIBRARY})
