//! The Qualcomm Adreno back end.
