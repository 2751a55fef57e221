# Installs prompt-run on Windows from a release, once its checksum is found to match.
param(
  # The URL or folder of a release.
  [Parameter(Mandatory)] [string] $Release,
  # It is installed as PREFIX\bin\prompt-run.exe.
  [string] $Prefix = (Join-Path $HOME '.local'),
  # The archive's checksum, in place of the one in the release's SHA256SUMS.
  [string] $Sha256
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

function Get-ReleaseFile([string] $Name, [string] $To) {
  if ($Release -match '^https?://') {
    Invoke-WebRequest -UseBasicParsing -Uri "$($Release.TrimEnd('/'))/$Name" -OutFile $To
  } else {
    Copy-Item -LiteralPath (Join-Path $Release $Name) -Destination $To
  }
}

$bin = (New-Item -ItemType Directory -Force -Path (Join-Path $Prefix 'bin')).FullName
$work = (New-Item -ItemType Directory -Path (Join-Path $bin ".prompt-run.$([guid]::NewGuid())")).FullName
try {
  $sums, $archive, $program = 'sums', 'archive', 'prompt-run.exe' | ForEach-Object { Join-Path $work $_ }
  Get-ReleaseFile 'SHA256SUMS' $sums
  if ((Get-Content -Raw -LiteralPath $sums) -notmatch '(?m)^(\w{64}) [ *](prompt-run-[\w.+-]+-windows-x64\.tar\.gz)\r?$') {
    throw "$Release has no archive for Windows."
  }
  $name = $Matches[2]
  $expected = if ($Sha256) { $Sha256 } else { $Matches[1] }
  Get-ReleaseFile $name $archive
  $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash
  if ($actual -ne $expected) { throw "The checksum of $name is $actual, not $expected. Nothing was installed." }

  # Git's tar would take a drive letter for a host's name.
  Push-Location -LiteralPath $work
  try { tar -xzf archive prompt-run.exe } finally { Pop-Location }
  if ($LASTEXITCODE -ne 0) { throw "$name holds no prompt-run.exe." }
  $version = & $program --version
  if ($LASTEXITCODE -ne 0) { throw "The program in $name does not run here. Nothing was installed." }
  Move-Item -Force -LiteralPath $program -Destination (Join-Path $bin 'prompt-run.exe')
} finally {
  Remove-Item -Recurse -Force -LiteralPath $work
}

"Installed $version in $bin"
if ($env:PATH.Split([IO.Path]::PathSeparator) -contains $bin) { 'Now run "prompt-run --doctor".' }
else { "Add $bin to PATH, then run `"prompt-run --doctor`"." }
