//! The engine as a wasm module, which `web/host/instance.ts` drives. It has no JavaScript glue, so that it can be split.

#[cfg(target_arch = "wasm32")]
mod exports {
    use std::cell::RefCell;

    use argscope_web_engine::Engine;

    #[link(wasm_import_module = "page")]
    unsafe extern "C" {
        safe fn progress(done: usize, total: usize);
    }

    thread_local! {
        static ENGINE: RefCell<Engine> = RefCell::new(Engine::with_progress(|done, total| progress(done, total)));
        /// A question, and then its answer.
        static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
    }

    /// Gives the message this length, and says where it lies.
    #[unsafe(no_mangle)]
    extern "C" fn message(length: usize) -> *mut u8 {
        MESSAGE.with_borrow_mut(|message| {
            message.resize(length, 0);
            message.as_mut_ptr()
        })
    }

    /// Replaces the message by its answer, and gives the length of that.
    #[unsafe(no_mangle)]
    extern "C" fn answer() -> usize {
        MESSAGE.with_borrow_mut(|message| {
            *message = ENGINE.with_borrow_mut(|engine| engine.exchange(message));
            message.len()
        })
    }
}

fn main() {}
