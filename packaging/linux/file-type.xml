<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bvdesk">
    <comment>bvdesk experiment</comment>
    <sub-class-of type="text/plain"/>
    <icon name="bvdesk"/>
    <glob pattern="*.bvdesk"/>
  </mime-type>
</mime-info>
