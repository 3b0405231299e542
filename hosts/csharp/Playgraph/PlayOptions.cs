#nullable enable
using System;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>How one clip plays. What is left out keeps its default: it plays once, with the slots' fades.</summary>
    public struct PlayOptions
    {
        /// <summary>A negative one plays it backward.</summary>
        public double? Speed { get; set; }

        /// <summary>Where in the clip it starts.</summary>
        public double? StartSeconds { get; set; }

        /// <summary>In seconds.</summary>
        public double? FadeIn { get; set; }

        /// <summary>In seconds.</summary>
        public double? FadeOut { get; set; }

        /// <summary>For the fades that are given here.</summary>
        public Ease Ease { get; set; }

        /// <summary>From 0 to 1.</summary>
        public float? Weight { get; set; }

        /// <summary>It goes round until it is stopped.</summary>
        public bool Looping { get; set; }

        /// <summary>It holds its last frame until it is stopped.</summary>
        public bool Hold { get; set; }

        internal readonly NativePlayOptions ToNative()
        {
            NativePlayOptions options = pg_default_play_options();
            options.Speed = Speed ?? options.Speed;
            options.StartSeconds = OrDefault(StartSeconds, nameof(StartSeconds));
            options.FadeIn = OrDefault(FadeIn, nameof(FadeIn));
            options.FadeOut = OrDefault(FadeOut, nameof(FadeOut));
            options.Weight = (float)OrDefault(Weight, nameof(Weight));
            (options.Ease, options.Looping, options.Hold) = (Ease, Convert.ToByte(Looping), Convert.ToByte(Hold));
            return options;
        }
    }
}
