//! Stage 3 of bakeoff: run models over splits and keep their out-of-fold predictions.
