<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sonde-trace">
    <comment>Sonde trace</comment>
    <glob pattern="*.sonde"/>
  </mime-type>
</mime-info>
