@echo off
rem Sets up whatever is missing, then runs pytest with the given arguments. Needs no display.
setlocal
set "python=py -3"
%python% -c "f''" >nul 2>&1
if errorlevel 1 set "python=python"
%python% -c "f''" >nul 2>&1
if errorlevel 1 goto missing
%python% "%~dp0bootstrap.py" test %*
exit /b %errorlevel%

:missing
echo svmstudio: Python 3.11 or later was not found. Install it, then run this again. 1>&2
exit /b 1
