"""The keywords and functions of MATLAB that leave nothing in the interpreter for a later task to find.

A function that is missing here only costs time. One that can keep a setting, a cache or a handle must never be added.
"""

_KEYWORDS = "arguments break case catch continue else elseif end for function if otherwise return switch try while"
_LANGUAGE = """
    ans arrayfun assert cellfun class clc clear clearvars deal disp display error false func2str getenv inputParser isa
    isdeployed MException mfilename nargin narginchk nargout nargoutchk rethrow structfun throw true validateattributes
    validatestring varargin varargout
"""
_ARITHMETIC = """
    abs acos acosd acosh and angle asin asind asinh atan atan2 atan2d atand atanh besseli besselj besselk bessely beta
    betainc betaln bitand bitor bitshift bitxor cart2pol cart2sph ceil complex conj cos cosd cosh cot csc deg2rad e eps
    eq erf erfc erfcinv erfinv exp expm1 factor factorial fix flintmax floor gamma gammainc gammaln gcd ge gt hypot i I
    idivide imag Inf inf intmax intmin isprime j J lcm ldivide le log log10 log1p log2 lt minus mod mpower mtimes NaN
    nan nchoosek ne nextpow2 not nthroot or pi plus pol2cart pow2 power primes rad2deg rdivide real realmax realmin rem
    round sec sign sin sind sinh sph2cart sqrt tan tand tanh times uminus unwrap xor
"""
_ARRAYS = """
    accumarray all any blkdiag bsxfun cast cat cell cell2mat cell2struct circshift colon containers.Map ctranspose diag
    double eye fieldnames find flip fliplr flipud full getfield horzcat ind2sub int16 int32 int64 int8 intersect
    ipermute iscell iscolumn isempty isequal isequaln isfield isfinite isfloat isinf isinteger isKey islogical ismatrix
    ismember isnan isnumeric isreal isrow isscalar issorted issparse isstruct isvector keys length linspace logical
    logspace magic mat2cell meshgrid ndgrid ndims nnz nonzeros num2cell numel ones orderfields perms permute repelem
    repmat reshape rmfield rot90 setdiff setfield setxor single size sort sortrows sparse spdiags speye squeeze struct
    struct2cell sub2ind toeplitz transpose tril triu typecast uint16 uint32 uint64 uint8 union unique values vertcat
    zeros
"""
_NUMERICS = """
    chol cond conv conv2 convn corrcoef cov cross cummax cummin cumprod cumsum cumtrapz deconv det detrend diff dot eig
    expm fft fft2 fftn fftshift filter filter2 fminbnd fminsearch fzero gradient histc histcounts ifft ifft2 ifftn
    ifftshift integral interp1 interp2 inv kron logm lu max mean median min mldivide mode movmean mrdivide norm null
    ode15s ode23 ode45 odeset optimset orth pchip pinv poly polyfit polyval ppval prod qr quadgk rank rcond roots schur
    spline sqrtm std sum svd trace trapz var vecnorm
"""
_TEXT = """
    blanks cellstr char contains dec2bin endsWith int2str ischar iscellstr isspace isstring jsondecode jsonencode lower
    mat2str newline num2str regexp regexpi regexprep sprintf sscanf startsWith str2double strcat strcmp strcmpi strfind
    string strjoin strncmp strncmpi strrep strsplit strtok strtrim upper
"""
# Before each task the dispatcher seeds the generator and starts the timer, and after it closes all files. The wrapper
# looks after what they leave on the disk.
_RENEWED = """
    csvread csvwrite dlmread dlmwrite exist fclose feof fgetl fgets fileparts fileread filesep fopen fprintf fread
    frewind fscanf fseek ftell fullfile fwrite isfile isfolder load mkdir pwd rand randi randn randperm rng save tempdir
    tempname textscan tic toc
"""

STATELESS = frozenset(f"{_KEYWORDS} {_LANGUAGE} {_ARITHMETIC} {_ARRAYS} {_NUMERICS} {_TEXT} {_RENEWED}".split())
