@start "" "%~dp0bvdesk.exe" check --show
