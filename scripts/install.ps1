# Installs a release of Hubble on Windows, once it has matched its checksum.
#
#   HUBBLE_VERSION       the version to install; by default the latest
#   HUBBLE_INSTALL_DIR   where to put it; by default %LOCALAPPDATA%\Programs\Hubble, which is added to your PATH
#   HUBBLE_REPOSITORY    OWNER/REPO or a repository's address; a release's copy of this script knows its own

# A block of its own, so that `iex` leaves nothing in the caller's session.
& {
  $ErrorActionPreference = 'Stop'
  # Windows PowerShell's progress bar slows a download many times over.
  $ProgressPreference = 'SilentlyContinue'

  $stamp=''

  function Save-File($url, $path) {
    try { Invoke-WebRequest -UseBasicParsing -Uri $url -OutFile $path }
    catch { throw "Cannot download ${url}: $($_.Exception.Message)" }
  }

  $repository = if ($env:HUBBLE_REPOSITORY) { $env:HUBBLE_REPOSITORY.TrimEnd('/') } else { $stamp }
  if ($repository -match '^[\w-]+/[\w.-]+$') { $repository = "https://github.com/$repository" }
  if ($repository -notmatch '^(https://|http://(127\.0\.0\.1|localhost):\d+/)') {
    throw "Set HUBBLE_REPOSITORY to Hubble's OWNER/REPO, or to a repository's https address."
  }
  $file = 'hubble-x86_64-pc-windows-msvc.exe'
  $folder = if ($env:HUBBLE_INSTALL_DIR) { $env:HUBBLE_INSTALL_DIR } else { "$env:LOCALAPPDATA\Programs\Hubble" }
  $folder = (New-Item -ItemType Directory -Force -Path $folder).FullName
  $work = (New-Item -ItemType Directory -Path (Join-Path $folder "install-$PID")).FullName
  $installed, $draft, $list = (Join-Path $folder 'hubble.exe'), (Join-Path $work 'hubble.exe'), (Join-Path $work 'list')

  try {
    $version = $env:HUBBLE_VERSION -replace '^v'
    if (-not $version) {
      Save-File "$repository/releases/latest/download/VERSION" $list
      $version = (Get-Content -Raw -LiteralPath $list).Trim()
    }
    Save-File "$repository/releases/download/v$version/SHA256SUMS" $list
    Save-File "$repository/releases/download/v$version/$file" $draft
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $draft).Hash
    if (@(Get-Content -LiteralPath $list) -notcontains "$actual  $file") {
      throw "$file does not match its checksum. Nothing was installed."
    }

    # A program that is running can be moved aside, but not replaced.
    $replacing = Test-Path -LiteralPath $installed
    if ($replacing) { Move-Item -Force -LiteralPath $installed -Destination "$installed.old" }
    try { Move-Item -LiteralPath $draft -Destination $installed }
    catch {
      if ($replacing) { Move-Item -LiteralPath "$installed.old" -Destination $installed }
      throw
    }
    Remove-Item -LiteralPath "$installed.old" -ErrorAction SilentlyContinue
  } finally {
    Remove-Item -Recurse -Force -LiteralPath $work
  }
  Write-Output "Installed Hubble $version as $installed."

  if ($env:HUBBLE_INSTALL_DIR) { return }
  # Through the registry, since [Environment] would expand the %VARIABLES% in the PATH for good.
  $path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
  if (($path -split ';') -notcontains $folder) {
    Set-ItemProperty 'HKCU:\Environment' Path "$path;$folder".TrimStart(';') -Type ExpandString
    # Setting any variable this way tells Explorer to read them all again.
    [Environment]::SetEnvironmentVariable('HUBBLE_INSTALLING', $null, 'User')
    $env:Path += ";$folder"
    Write-Output "Added $folder to your PATH."
  }
}
