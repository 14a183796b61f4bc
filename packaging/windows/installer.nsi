; build_windows.py defines VERSION, BUILD_DIRECTORY, OUTPUT, TARGET, KILOBYTES and, to sign, SIGN.
; Paths use backslashes: makensis on Windows requires them, and on Linux converts them.
Target ${TARGET}
SetCompressor /SOLID lzma
SetCompressorDictSize 32
ManifestDPIAware true
Name "bvdesk"
OutFile "${OUTPUT}"
BrandingText "bvdesk ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "bvdesk"
VIAddVersionKey FileDescription "bvdesk setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""
!ifdef SIGN
  !uninstfinalize `${SIGN} "%1"` = 0
!endif

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\bvdesk"
!define FILE_TYPE "bvdesk.experiment"
!define MULTIUSER_EXECUTIONLEVEL Highest
!define MULTIUSER_MUI
!define MULTIUSER_NOUNINSTALL
!define MULTIUSER_USE_PROGRAMFILES64
!define MULTIUSER_INSTALLMODE_INSTDIR "bvdesk"
!define MULTIUSER_INSTALLMODE_INSTDIR_REGISTRY_KEY "${UNINSTALL_KEY}"
!define MULTIUSER_INSTALLMODE_INSTDIR_REGISTRY_VALUENAME "InstallLocation"
!define MUI_ICON "${BUILD_DIRECTORY}\icons\bvdesk.ico"
!define MUI_UNICON "${BUILD_DIRECTORY}\icons\bvdesk.ico"
!include MultiUser.nsh

Var RequestedDirectory ; the value of /D=

!define MUI_PAGE_CUSTOMFUNCTION_LEAVE RestoreRequestedDirectory
!insertmacro MULTIUSER_PAGE_INSTALLMODE
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; /SD sets a default answer, so that a silent run never blocks.
!macro FAIL TEXT
  MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; Windows does not let a running program be opened for writing.
!macro ABORT_IF_LOCKED PROGRAM
  ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${If} ${Errors}
      !insertmacro FAIL "bvdesk is running, or you may not change $INSTDIR. Close bvdesk and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

!macro ABORT_IF_RUNNING
  !insertmacro ABORT_IF_LOCKED bvdesk.exe
  !insertmacro ABORT_IF_LOCKED bvdesk.com
!macroend

!macro NOTIFY_SHELL
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

; MultiUser.nsh overwrites $INSTDIR whenever it sets the install mode: in .onInit, and on leaving its page.
Function RestoreRequestedDirectory
  ${If} $RequestedDirectory != ""
    StrCpy $INSTDIR $RequestedDirectory
  ${EndIf}
FunctionEnd

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} 17763 ; the minimum for Qt
    !insertmacro FAIL "bvdesk needs Windows 10 version 1809 (build 17763) or later."
  ${EndIf}
  SetRegView 64
  StrCpy $RequestedDirectory $INSTDIR
  !insertmacro MULTIUSER_INIT
  ${GetParameters} $R1
  ClearErrors
  ${GetOptions} $R1 "/CurrentUser" $R2
  ${IfNot} ${Errors}
    Call MultiUser.InstallMode.CurrentUser
  ${EndIf}
  ClearErrors
  ${GetOptions} $R1 "/AllUsers" $R2
  ${IfNot} ${Errors}
  ${AndIf} $MultiUser.InstallMode != AllUsers
    !insertmacro FAIL "Installing for all users needs an administrator's rights."
  ${EndIf}
  Call RestoreRequestedDirectory
FunctionEnd

Section
  !insertmacro ABORT_IF_RUNNING
  ; Libraries left over from another version could be loaded by this one.
  ${If} ${FileExists} "$INSTDIR\bvdesk.com"
  ${AndIf} ${FileExists} "$INSTDIR\uninstall.exe"
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}

  ClearErrors
  SetOutPath "$INSTDIR"
  File /r "${BUILD_DIRECTORY}\frozen\bvdesk\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  ${If} ${Errors}
    !insertmacro FAIL "Cannot write to $INSTDIR."
  ${EndIf}

  CreateDirectory "$SMPROGRAMS\bvdesk"
  CreateShortcut "$SMPROGRAMS\bvdesk\bvdesk.lnk" "$INSTDIR\bvdesk.exe"
  CreateShortcut "$SMPROGRAMS\bvdesk\Check this PC.lnk" "$INSTDIR\bvdesk.exe" "check --show"
  CreateShortcut "$SMPROGRAMS\bvdesk\bvdesk command line.lnk" "$SYSDIR\cmd.exe" \
    '/k set "PATH=$INSTDIR;%PATH%" & cd /d "%USERPROFILE%" & bvdesk --help'

  WriteRegStr SHCTX "Software\Classes\.bvdesk" "" "${FILE_TYPE}"
  WriteRegStr SHCTX "Software\Classes\${FILE_TYPE}" "" "bvdesk experiment"
  WriteRegStr SHCTX "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "$INSTDIR\bvdesk.exe,0"
  WriteRegStr SHCTX "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"$INSTDIR\bvdesk.exe" "%1"'
  !insertmacro NOTIFY_SHELL

  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayName "bvdesk"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\bvdesk.exe"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr SHCTX "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Function un.onInit
  SetRegView 64
  ReadRegStr $0 HKLM "${UNINSTALL_KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    SetShellVarContext all
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro ABORT_IF_RUNNING
  !include "${BUILD_DIRECTORY}\removals.nsh"
  Delete "$INSTDIR\uninstall.exe"
  SetOutPath "$TEMP"
  RMDir "$INSTDIR"

  ; The menu and the file type may by now belong to a copy installed elsewhere.
  ReadRegStr $0 SHCTX "${UNINSTALL_KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    Delete "$SMPROGRAMS\bvdesk\bvdesk.lnk"
    Delete "$SMPROGRAMS\bvdesk\Check this PC.lnk"
    Delete "$SMPROGRAMS\bvdesk\bvdesk command line.lnk"
    RMDir "$SMPROGRAMS\bvdesk"
    DeleteRegKey SHCTX "Software\Classes\.bvdesk"
    DeleteRegKey SHCTX "Software\Classes\${FILE_TYPE}"
    DeleteRegKey SHCTX "${UNINSTALL_KEY}"
    !insertmacro NOTIFY_SHELL
  ${EndIf}
SectionEnd
