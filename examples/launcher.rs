// The launcher's idea of the same kernel.
extern "C" {
    fn fade(samples: *mut f64, gain: f64, mode: u8);
}
