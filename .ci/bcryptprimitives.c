// The one function of Windows' bcryptprimitives.dll that Rust needs, for a Wine that lacks it. It is never shipped.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
