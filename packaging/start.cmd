@py -3.14 "%~dp0start.py" %* || pause
